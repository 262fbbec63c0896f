package diagnose

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

// A fuser makes a real device fuse across statements, as only a GPU's compiler does.
type fuser struct {
	drivers.Device
	heedsPragma bool
}

func (f fuser) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	if !f.heedsPragma || !strings.Contains(job.Case.Source, noContraction) {
		job.Case = job.Case.Clone()
		job.Case.Source = strings.Replace(job.Case.Source, "x + o[0]", "fma(15.75f, o[0], o[0])", 1)
	}
	return f.Device.Run(ctx, job)
}

func TestContractionAcrossStatementsIsWrongOnlyIfForbidden(t *testing.T) {
	c, err := corpus.Parse("k.cl", []byte(`/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer float[1] 247.31805
!*/
kernel void k(global float *o) {
  float x = 15.75f * o[0];
  o[0] = x + o[0];
}`))
	if err != nil {
		t.Fatal(err)
	}
	device := devicetest.Open(t, "oclgrind")
	for heeds, want := range map[bool]corpus.Verdict{true: corpus.OK, false: corpus.WrongCode} {
		lab := &Lab{Devices: []drivers.Device{fuser{device, heeds}}}
		exam, err := lab.Examine(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if message := exam.Trials[0].Result.Message; exam.Verdict != want || strings.Contains(message, "fuses") != heeds {
			t.Errorf("heeding the pragma: %v; got %s (%s), want %s", heeds, exam.Verdict, message, want)
		}
	}
}

func TestAMacroThatBeliesTheExtensionsExcusesAWrongAnswer(t *testing.T) {
	lab := &Lab{Devices: []drivers.Device{devicetest.Open(t, "oclgrind")}}
	// Oclgrind gives INT_MIN for this conversion, and not 0.
	for body, want := range map[string]corpus.Verdict{
		"#ifdef cl_khr_fp16\n  o[0] = 1;\n#endif":                                            corpus.Unsupported,
		"#ifdef cl_khr_fp64\n  o[0] = convert_int_sat(as_float(o[0] | 0x7fc00000));\n#endif": corpus.WrongCode,
	} {
		c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[1] 0\n!*/\nkernel void k(global int *o) {\n"+body+"\n}\n"))
		if err != nil {
			t.Fatal(err)
		}
		exam, err := lab.Examine(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if got := exam.Trials[0].Result; got.Verdict != want {
			t.Errorf("%s\ngot %s (%s), want %s", body, got.Verdict, got.Message, want)
		}
	}
}

// A twoProcessors refuses long on its older processor, with the log that it is.
type twoProcessors string

func (twoProcessors) Info() drivers.Info {
	return drivers.Info{
		Kind: drivers.Offline, Command: strings.Fields("cc {options} {variant} {}"), Target: corpus.DefaultTarget(),
		Axes: []drivers.Axis{{Name: drivers.ProcessorAxis, Choices: []drivers.Choice{{Name: "new"}, {Name: "old"}}}},
	}
}

func (log twoProcessors) Run(_ context.Context, job drivers.Job) (drivers.Outcome, error) {
	if job.Case.Variant == "old" && strings.Contains(job.Case.Source, "long") {
		return drivers.Outcome{Status: drivers.Refused, Phase: drivers.PhaseBuild, Code: 1, Log: string(log)}, nil
	}
	return drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}, nil
}

func TestAProcessorNeedNotHaveTheDefaultsExtensions(t *testing.T) {
	for device, want := range map[twoProcessors]corpus.Verdict{
		"k.cl:1:22: error: unknown type name":  corpus.Unsupported,
		"error: no pattern for a 64-bit store": corpus.RejectsValid,
	} {
		lab := &Lab{Devices: []drivers.Device{device}}
		exam, err := lab.Examine(t.Context(), &corpus.Case{Source: "kernel void k(global long *o) { *o = 1; }\n", Variant: "old"})
		if err != nil {
			t.Fatal(err)
		}
		if got := exam.Trials[0].Result; got.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", device, got.Verdict, got.Message, want)
		}
	}
}
