package builtins

import (
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

var tested = flag.String("device", "", "hold the device with this `id` to the table too, on every built-in")

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

// A trial is one call, with its arguments and the result that the table gives.
type trial struct {
	args []types.Value
	want types.Value
}

const (
	trialsEach = 128
	slotBytes  = 32 // room for a double3
	slots      = 5  // three arguments and two results
)

func trialsOf(r *rand.Rand, o *Overload, env Env) []trial {
	var trials []trial
	for len(trials) < trialsEach {
		args := randomArgs(r, o)
		o.Force(args)
		if want, fault := apply(o, env, args...); fault == NoFault {
			trials = append(trials, trial{args, want})
		}
	}
	return trials
}

// callOf is a statement that runs o on the slots of the nth function.
func callOf(o *Overload, n int) string {
	slot := func(t *types.Type, i int) string {
		return fmt.Sprintf("*(global %v *)(p + %d)", t, (n*trialsEach*slots+i)*slotBytes)
	}
	var args []string
	for i, p := range o.Params[:o.inputs()] {
		args = append(args, slot(p, i))
	}
	if o.Out != nil {
		return fmt.Sprintf("{ %v second; %s = %s(%s, &second); %s = second; }\n", o.Out, slot(o.Result, 3), o.Name, strings.Join(args, ", "), slot(o.Out, 4))
	}
	return fmt.Sprintf("%s = %s(%s);\n", slot(o.Result, 3), o.Name, strings.Join(args, ", "))
}

// departures runs the overloads on d, and returns the first result of each that the table does not allow.
func departures(t *testing.T, d drivers.Device, overloads []*Overload) map[*Overload]string {
	target := d.Info().Target
	r, env := seeded(), Env{Flush: !target.Denormals, FlushHalf: !target.HalfDenormals, HalfToZero: target.HalfToZero}
	source := fmt.Sprintf("#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\nkernel void k(global uchar *p) {\np += get_global_id(0) * %d;\n", slots*slotBytes)
	data := make([]byte, len(overloads)*trialsEach*slots*slotBytes+8)
	place := func(n, i, slot, lane int, k types.Kind) int {
		return ((n*trialsEach+i)*slots+slot)*slotBytes + lane*k.Bits()/8
	}
	trials := make([][]trial, len(overloads))
	for n, o := range overloads {
		source, trials[n] = source+callOf(o, n), trialsOf(r, o, env)
		for i, c := range trials[n] {
			for slot, arg := range c.args {
				for lane, x := range arg {
					binary.LittleEndian.PutUint64(data[place(n, i, slot, lane, o.Params[slot].LaneKind()):], x.Bits)
				}
			}
		}
	}
	outcome, err := d.Run(t.Context(), drivers.Job{Case: &corpus.Case{Source: source + "}\n", Tests: []corpus.Test{{
		Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{trialsEach, 1, 1}, Local: [3]int{1, 1, 1}},
		Args: []corpus.Arg{{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UChar, Lanes: 1}, Data: data}},
	}}}, Timeout: time.Minute})
	if err == nil && outcome.Status == drivers.Refused {
		if len(overloads) == 1 {
			return map[*Overload]string{overloads[0]: "it does not build: " + outcome.Log}
		}
		found := departures(t, d, overloads[:len(overloads)/2])
		maps.Copy(found, departures(t, d, overloads[len(overloads)/2:]))
		return found
	}
	if err != nil || outcome.Status != drivers.Ran {
		t.Fatalf("%v and the rest: %v, %v: %.500s", overloads[0], err, outcome.Status, outcome.Log)
	}
	found := map[*Overload]string{}
	for n, o := range overloads {
		for i, c := range trials[n] {
			for j, want := range c.want {
				slot, k := 3+j/o.Result.Lanes(), o.Result.LaneKind()
				if slot == 4 {
					k = o.Out.LaneKind()
				}
				got := Int(k, binary.LittleEndian.Uint64(outcome.Buffers[0][0][place(n, i, slot, j%o.Result.Lanes(), k):]))
				if !covers(k, want, got) && found[o] == "" {
					found[o] = fmt.Sprintf("%s gives %s, not %s", show(o.Params[0].LaneKind(), c.args...), showLane(k, got), showLane(k, want))
				}
			}
		}
	}
	return found
}

// deviceOverloads lists the standard overloads of OpenCL C 1.2 that a device has, in few enough lanes to be quick.
func deviceOverloads(d drivers.Device) []*Overload {
	dialect := Dialect{Version: 120, Has: d.Info().Target.Has}
	return slices.DeleteFunc(pureOverloads(3), func(o *Overload) bool {
		vector := o.Params[0].Kind == types.Vector || o.Result.Kind == types.Vector
		return o.Clang || dialect.lacks(o) != "" || vector && o.Class != Geometric && o.Class != Shuffle
	})
}

func usesHalf(o *Overload) bool {
	return o.Result.LaneKind() == types.Half || o.Params[0].LaneKind() == types.Half
}

// A deviceCheck holds a device to the table on some overloads.
type deviceCheck struct {
	device string
	covers func(*Overload) bool
	// faults are the functions that the device gets wrong; docs/floating-point.md says how.
	faults string
}

func TestDevicesStayWithinTheTable(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds hundreds of functions")
	}
	checks := []deviceCheck{
		{"pocl-3.1", func(o *Overload) bool { return o.Class == Math || o.Class == Common || o.Class == Geometric }, "atanpi cospi fract lgamma_r normalize sinpi tanh tanpi"},
		{"intel-cpu", usesHalf, "distance dot fract length lgamma_r normalize shuffle shuffle2"},
	}
	if *tested != "" {
		checks = []deviceCheck{{*tested, func(*Overload) bool { return true }, ""}}
	}
	for _, c := range checks {
		t.Run(c.device, func(t *testing.T) {
			d := devicetest.Open(t, c.device)
			overloads := slices.DeleteFunc(deviceOverloads(d), func(o *Overload) bool {
				return !c.covers(o) || slices.Contains(strings.Fields(c.faults), o.Name)
			})
			for batch := range slices.Chunk(overloads, 100) {
				for o, how := range departures(t, d, batch) {
					t.Errorf("%v: %s", o, how)
				}
			}
			t.Logf("%d overloads were compared", len(overloads))
		})
	}
}
