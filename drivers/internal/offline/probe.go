package offline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
)

// probed are the macros that a compiler is asked about.
var probed = strings.Fields(`__IMAGE_SUPPORT__ __EMBEDDED_PROFILE__
	cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_depth_images
	cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
	cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
	cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups cl_khr_mipmap_image
	cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_intel_subgroups cl_amd_media_ops cl_amd_media_ops2 cles_khr_int64
	cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic
	cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_subgroup_rotate
	cl_intel_subgroups_short cl_intel_subgroups_char cl_intel_subgroups_long __opencl_c_integer_dot_product_input_4x8bit
	__opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes __opencl_c_read_write_images
	__opencl_c_generic_address_space __opencl_c_program_scope_global_variables __opencl_c_subgroups
	__opencl_c_pipes __opencl_c_device_enqueue __opencl_c_work_group_collective_functions
	__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst
	__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices`)

// probeSource pastes the answers into one undeclared name. Every compiler
// refuses that, quotes the name, and skips its slow stages.
var probeSource = func() string {
	var b strings.Builder
	answer := func(name, macro, defined, otherwise string) {
		fmt.Fprintf(&b, "#ifdef %s\n#define %s %s\n#else\n#define %[2]s %[4]s\n#endif\n", macro, name, defined, otherwise)
	}
	answer("V", "__OPENCL_C_VERSION__", "__OPENCL_C_VERSION__", "110")
	answer("P", "__SIZEOF_POINTER__", "__SIZEOF_POINTER__", "8")
	var bits []string
	for i, macro := range probed {
		bits = append(bits, "B"+strconv.Itoa(i))
		answer(bits[i], macro, "1", "0")
	}
	all := "V, P, " + strings.Join(bits, ", ")
	fmt.Fprintf(&b, "#define PASTE(%s) clfuzz_probe_##V##_##P##_##%s\n", all, strings.Join(bits, "##"))
	fmt.Fprintf(&b, "#define EXPAND(%s) PASTE(%[1]s)\n", all)
	fmt.Fprintf(&b, "__kernel void k(__global int *o) {\n  *o = EXPAND(%s);\n}\n", all)
	return b.String()
}()

var probeAnswer = regexp.MustCompile(fmt.Sprintf(`clfuzz_probe_(\d+)_(\d+)_([01]{%d})`, len(probed)))

const simpleKernel = "kernel void k(global int *o) { o[get_global_id(0)] = 1; }\n"

// A prober runs a compiler on our own sources, and notes the libraries that it loads.
type prober struct {
	*Compiler
	trace string // the directory of the dynamic loader's logs
}

func (c Candidate) probe(ctx context.Context, d *Compiler) (f facts, err error) {
	p := prober{Compiler: d}
	if p.trace, err = d.Supervisor.Scratch(); err != nil {
		return f, err
	}
	defer os.RemoveAll(p.trace)
	f.Version = p.version(ctx, c.word)
	d.info.Axes = p.axes(ctx, c.word, f.Version)
	if err := p.addLibraryAxis(ctx); err != nil {
		return f, err
	}
	f.Axes = d.info.Axes
	if c.found {
		o, err := p.build(ctx, &corpus.Case{Source: simpleKernel})
		if err != nil {
			return f, err
		}
		if o.Status != drivers.Built {
			f.Unusable = "cannot build a simple kernel: " + Complaint(o)
		}
	}
	if f.Unusable == "" {
		if f.Target, f.Unusable, err = p.target(ctx); err != nil {
			return f, err
		}
	}
	named, _ := exec.LookPath(c.Info.Command[c.word])
	files := append(p.libraries(), d.program, named)
	for _, word := range c.Info.Command {
		if info, err := os.Stat(word); err == nil && filepath.IsAbs(word) && info.Mode().IsRegular() {
			files = append(files, word)
		}
	}
	if f.Unusable != "" {
		// What it lacks may be installed at any time.
		files = slices.Concat(files, libclcFiles(r600Library), filepath.SplitList(os.Getenv("PATH")))
	} else {
		f.Build = native.Digest([]string{f.Version, c.Info.Label}, files)
		f.Version = cmp.Or(f.Version, "build "+f.Build)
	}
	if name := libclcOf[c.Info.Family]; name != "" {
		files = append(files, libclcFiles(name)...)
	}
	for _, file := range files {
		f.Files = append(f.Files, stampOf(file))
	}
	return f, nil
}

func (p prober) limit() time.Duration {
	if p.tool == unknown {
		return 3 * time.Second // it may take hours over anything, so we do without the answer
	}
	return 30 * time.Second
}

func (p prober) build(ctx context.Context, c *corpus.Case) (drivers.Outcome, error) {
	job := drivers.Job{Case: c, CompileOnly: true}
	o, _, err := p.compile(ctx, job, p.limit(), "LD_DEBUG=libs", "LD_DEBUG_OUTPUT="+p.trace+"/log")
	if err == nil && p.tool != unknown && (o.Status == drivers.Limited || o.Status == drivers.TimedOut) {
		err = fmt.Errorf("cannot probe it: %s", Complaint(o)) // which, unlike a refusal, is not cached
	}
	return o, err
}

// target asks the compiler in each language version. An unknown command that
// gives no answer is taken for a plain OpenCL C 1.2 compiler.
func (p prober) target(ctx context.Context) (t corpus.Target, unusable string, err error) {
	t = corpus.Target{AddressBits: 64, Versions: []int{100, 110, 120}, DeviceVersion: 120}
	for i, std := range []string{"CL1.2", "CL2.0", "CL3.0"} {
		options := []string{"-cl-std=" + std}
		o, err := p.build(ctx, &corpus.Case{Source: probeSource, Options: options})
		if err != nil {
			return t, "", err
		}
		m := probeAnswer.FindStringSubmatch(o.Log)
		if m != nil && std == "CL2.0" {
			// Clang takes the flag for targets to which it gives none of that version's functions.
			if o, err = p.build(ctx, &corpus.Case{Source: version2Source, Options: options}); err != nil {
				return t, "", err
			} else if o.Status != drivers.Built {
				continue
			}
		}
		switch {
		case m != nil:
			addAnswer(&t, m)
		case i > 0:
		case p.tool == unknown:
			return t, "", nil
		default:
			return t, "cannot compile OpenCL C: " + Complaint(o), nil
		}
		// Clang takes any version for r600, whose hardware has no generic addresses.
		if !p.info.TakesOptions() || p.info.Family == "clang-r600" {
			break
		}
	}
	return t, "", nil
}

func addAnswer(t *corpus.Target, m []string) {
	version, _ := strconv.Atoi(m[1])
	pointer, _ := strconv.Atoi(m[2])
	t.AddressBits = 8 * pointer
	if !slices.Contains(t.Versions, version) {
		t.Versions, t.DeviceVersion = append(t.Versions, version), version
	}
	t.Images = t.Images || m[3][0] == '1'
	t.Embedded = m[3][1] == '1'
	for i := 2; i < len(probed); i++ {
		// Features are options only in 3.0; in 2.0, clang defines their macros for every target.
		feature := strings.HasPrefix(probed[i], "__")
		if m[3][i] == '1' && !t.Has(probed[i]) && (!feature || version >= 300) {
			t.Extensions = append(t.Extensions, probed[i])
		}
	}
}

const version2Source = "kernel void k(global atomic_int *o) { atomic_exchange(o, work_group_reduce_add(1)); }\n"

var errorLine = regexp.MustCompile(`(?i)error: (.*)`)

// Complaint is the line of a failed run's log that best says why.
func Complaint(o drivers.Outcome) string {
	log := strings.TrimSpace(o.Log)
	if m := errorLine.FindStringSubmatch(log); m != nil {
		return m[1]
	}
	return cmp.Or(log[strings.LastIndexByte(log, '\n')+1:], strings.TrimSpace(string(o.Status)+" "+o.Signal))
}

var loadedLibrary = regexp.MustCompile(`calling init: (/.*)`)

func (p prober) libraries() []string {
	var paths []string
	logs, _ := filepath.Glob(p.trace + "/*")
	for _, log := range logs {
		text, _ := os.ReadFile(log)
		for _, m := range loadedLibrary.FindAllSubmatch(text, -1) {
			paths = append(paths, string(m[1]))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

var (
	versionFlags  = map[tool][]string{clang: {"--version"}, ocloc: {"query", "OCL_DRIVER_VERSION"}}
	versionNumber = regexp.MustCompile(`\d+\.\d+\S*`)
)

// version is empty if the compiler does not tell, or we do not know how to ask.
func (p prober) version(ctx context.Context, word int) string {
	if p.tool == unknown {
		return ""
	}
	line := slices.Concat(p.info.Command[:word+1], versionFlags[p.tool])
	o, _, _ := p.execute(ctx, p.program, line, p.trace, p.limit(), nil)
	written, _ := os.ReadFile(filepath.Join(p.trace, "OCL_DRIVER_VERSION"))
	return versionNumber.FindString(strings.TrimRight(string(written), "\x00") + "\n" + o.Log)
}
