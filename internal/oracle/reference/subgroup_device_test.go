package reference_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

var thorough = flag.Bool("thorough", false, "compare every overload and image format with Intel's CPU runtime, and not a few of each function")

// disagreements runs a case on a device, and returns what each test got wrong by the reference.
func disagreements(t *testing.T, d drivers.Device, c *corpus.Case) [][]corpus.Mismatch {
	t.Helper()
	r := reference.Judge(t.Context(), c, d.Info().Target, reference.Options{})
	if r.Verdict != corpus.OK {
		t.Fatalf("%s: %s", r.Verdict, r.Message)
	}
	out, err := d.Run(t.Context(), drivers.Job{Case: c, Timeout: 5 * time.Minute})
	if err != nil || out.Status != drivers.Ran {
		t.Errorf("%v, %s: %.600s\n%.600s", err, out.Status, out.Log, c.Source)
		return nil
	}
	wrong := make([][]corpus.Mismatch, len(c.Tests))
	for i, outputs := range r.Outputs {
		for _, o := range outputs {
			wrong[i] = append(wrong[i], o.Compare(out.Buffers[i][o.Arg])...)
		}
	}
	return wrong
}

// subGroupOverloads lists those that need no image: all, or one of each function.
func subGroupOverloads(target corpus.Target, r *rand.Rand) (list []*builtins.Overload) {
	d := builtins.Dialect{Version: 300, AddressBits: 64, Has: target.Has}
	for _, name := range builtins.Names() {
		overloads := slices.DeleteFunc(builtins.Overloads(name, d), func(o *builtins.Overload) bool {
			intelFails := strings.HasSuffix(name, "clusive_logical_xor") // its scan of 1, 0, 1 ends in true
			return intelFails || !strings.Contains(name, "sub_group") || len(o.Params) > 0 && o.Params[0].IsImage()
		})
		if len(overloads) > 0 && !*thorough {
			overloads = overloads[r.IntN(len(overloads)):][:1]
		}
		list = append(list, overloads...)
	}
	return list
}

const (
	subGroupSize = 8
	slotBytes    = 128 // room for a long16
	slotsEach    = 4   // two operands, an index and the result
)

// A subGroupKernel calls some overloads in one group, each on slots of its own.
type subGroupKernel struct {
	items  int
	body   strings.Builder
	data   []byte
	random *rand.Rand
}

// slot spells one value of the nth call, and gives it random lanes.
func (k *subGroupKernel) slot(n, i int, t *types.Type, choices ...int) string {
	start := (n*slotsEach + i) * k.items * slotBytes
	for at := start; choices != nil && at < start+k.items*slotBytes; at += t.LaneKind().Bits() / 8 {
		v := choices[k.random.IntN(len(choices))]
		l := builtins.Int(t.LaneKind(), uint64(v))
		if t.LaneKind().IsFloat() {
			l = builtins.Float(t.LaneKind(), float64(v)/2)
		}
		copy(k.data[at:], binary.LittleEndian.AppendUint64(nil, l.Bits)[:t.LaneKind().Bits()/8])
	}
	return fmt.Sprintf("*(global %v *)(p + %d + id * %d)", t.Unqualified(), start, slotBytes)
}

func (k *subGroupKernel) argument(n, i int, o *builtins.Overload) string {
	switch p := o.Params[i]; {
	case p.Kind == types.Pointer:
		k.slot(n, 0, p.Elem, 1, 2, 3, 5, 7, 11)
		if p.Elem.Space == types.Local {
			return fmt.Sprintf("(local %v *)(shared + get_sub_group_id() * 32)", p.Elem.Unqualified())
		}
		return fmt.Sprintf("(global %v *)(p + %d + get_sub_group_id() * %d)", p.Elem.Unqualified(), n*slotsEach*k.items*slotBytes, subGroupSize*slotBytes)
	case o.Class == builtins.SubGroupBarrier:
		return []string{"CLK_LOCAL_MEM_FENCE", "memory_scope_sub_group"}[i]
	case o.Same>>i&1 != 0:
		return fmt.Sprintf("(%v)(%d)", p, 2)
	case strings.Contains(o.Name, "ballot_") && i == 0:
		return k.slot(n, i, p, 0x5a, 0xffff81, 0x310, 0x7f)
	case strings.HasSuffix(o.Name, "_mul"):
		return k.slot(n, i, p, 1, 1, 1, -1, 2)
	case strings.Contains(o.Name, "_all"), strings.Contains(o.Name, "_and"):
		return k.slot(n, i, p, 3, 3, 3, 3, 3, 3, 3, 3, 0, 6)
	case strings.HasSuffix(o.Name, "logical_xor"): // Intel's runtime gets it wrong for other truths than 1
		return k.slot(n, i, p, 0, 1)
	case strings.Contains(o.Name, "_any"), strings.Contains(o.Name, "logical_"), o.Name == "sub_group_ballot":
		return k.slot(n, i, p, 0, 0, 0, 0, 0, 2, -1)
	case i == len(o.Params)-1 && i > 0 && o.Class == builtins.SubGroup:
		return k.slot(n, i, p, 0, 1, 2, 3, 5, 7)
	}
	return k.slot(n, i, o.Params[i], -9, -4, -1, 0, 1, 2, 3, 7, 11)
}

var givesTruth = strings.Fields("_all _any _elect logical_ inverse_ballot bit_extract")

func (k *subGroupKernel) add(n int, o *builtins.Overload, divergent bool) {
	var args []string
	for i := range o.Params {
		args = append(args, k.argument(n, i, o))
	}
	statement := o.Name + "(" + strings.Join(args, ", ") + ")"
	if slices.ContainsFunc(givesTruth, func(part string) bool { return strings.Contains(o.Name, part) }) {
		statement += " != 0"
	}
	if o.Result.Kind != types.Void {
		statement = k.slot(n, 3, o.Result) + " = " + statement
	}
	if divergent && o.Callers != builtins.All {
		statement = "if (id % 3 != 0) " + statement
	}
	if o.Class == builtins.SubGroupBlock && o.Params[0].Elem.Space == types.Local {
		const wait = "; barrier(CLK_LOCAL_MEM_FENCE); "
		word := fmt.Sprintf("((local %v *)shared)[id * 5]", o.Params[0].Elem.Unqualified())
		statement = fmt.Sprintf("for (int i = id; i < 1024 / sizeof %s; i += 16) ((local %v *)shared)[i] = i * 7", word, o.Params[0].Elem.Unqualified()) +
			wait + statement + wait + k.slot(n, 2, o.Params[0].Elem) + " = " + word + wait
	}
	fmt.Fprintf(&k.body, "  %s;\n", statement)
}

func subGroupCase(overloads []*builtins.Overload, items int, divergent bool, r *rand.Rand) *corpus.Case {
	k := &subGroupKernel{items: items, data: make([]byte, len(overloads)*slotsEach*items*slotBytes), random: r}
	for n, o := range overloads {
		k.add(n, o, divergent)
	}
	source := fmt.Sprintf("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n__attribute__((intel_reqd_sub_group_size(%d)))\nkernel void k(global uchar *p, local uint4 *shared) {\n  int id = get_local_id(0);\n%s}\n", subGroupSize, &k.body)
	bytes := corpus.Type{Scalar: corpus.UChar, Lanes: 1}
	return &corpus.Case{Source: source, Options: []string{"-cl-std=CL3.0"}, Tests: []corpus.Test{{
		Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{items, 1, 1}, Local: [3]int{items, 1, 1}},
		Args: []corpus.Arg{{Kind: corpus.Buffer, Type: bytes, Data: k.data}, {Kind: corpus.Local, Type: bytes, Size: 1024}},
	}}}
}

func TestSubGroupFunctionsAgreeWithIntel(t *testing.T) {
	device, r := openIntel(t), rand.New(rand.NewPCG(1, 2))
	overloads := subGroupOverloads(device.Info().Target, r)
	// One local array cannot be seen as several types, so blocks there go by their element.
	batches := map[string][]*builtins.Overload{}
	for _, o := range overloads {
		key := ""
		if o.Class == builtins.SubGroupBlock {
			if key = "global"; o.Params[0].Elem.Space == types.Local {
				key = o.Params[0].Elem.Kind.String()
			}
		}
		batches[key] = append(batches[key], o)
	}
	for key, list := range batches {
		for batch := range slices.Chunk(list, 64) {
			if key != "" {
				compareSubGroups(t, device, batch, subGroupCase(batch, 2*subGroupSize, false, r))
				continue
			}
			for _, divergent := range []bool{false, true} {
				compareSubGroups(t, device, batch, subGroupCase(batch, 2*subGroupSize+4, divergent, r))
			}
		}
	}
	t.Logf("%d overloads were compared", len(overloads))
}

func compareSubGroups(t *testing.T, d drivers.Device, batch []*builtins.Overload, c *corpus.Case) {
	t.Helper()
	items := c.Tests[0].Launch.Local[0]
	reported := map[*builtins.Overload]bool{}
	for _, m := range slices.Concat(disagreements(t, d, c)...) {
		o := batch[m.Element/(slotsEach*items*slotBytes)]
		if !reported[o] {
			t.Errorf("%v, divergent %v: work-item %d, byte %d: expected %s, got %s", o, strings.Contains(c.Source, "id % 3"), m.Element/slotBytes%items, m.Element%slotBytes, m.Want, m.Got)
		}
		reported[o] = true
	}
}

// openIntel returns Intel's CPU runtime, which has half, images and nearly all sub-group functions.
func openIntel(t *testing.T) drivers.Device {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds hundreds of functions")
	}
	return devicetest.Open(t, "intel-cpu")
}

func TestHalfOperatorsAgreeWithIntel(t *testing.T) {
	const items = 4096
	r := rand.New(rand.NewPCG(1, 2))
	anyHalf := func(int) float64 { return builtins.FloatValue(types.Half, r.Uint64()) }
	c := &corpus.Case{Source: `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half4 *in, global half16 *out, global short8 *truths) {
  int i = get_global_id(0);
  half a = in[i].x, b = in[i].y, c = in[i].z, stored;
  vstore_half_rtz((float)a * b, 0, &stored);
  out[i] = (half16)(a + b, a - b, a * b, a / b, -a, a * b + c, (a + b) - c, stored, in[i] * in[i].wzyx, (half)((float)a * c), (half)i, (half)(double)a, vload_half(0, &b));
  truths[i] = (short8)(in[i] < in[i].wzyx, a == b, a >= c, !a, a && b);
}`, Tests: []corpus.Test{{Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{items, 1, 1}, Local: [3]int{64, 1, 1}}, Args: []corpus.Arg{
		buffer(types.Half, numbers(types.Half, 4*items, anyHalf)), buffer(types.Half, make([]byte, 32*items)), buffer(types.Short, make([]byte, 16*items)),
	}}}}
	if wrong := slices.Concat(disagreements(t, openIntel(t), c)...); wrong != nil {
		t.Errorf("%v, and %d more", wrong[0], len(wrong)-1)
	}
}
