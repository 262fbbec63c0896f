package pool_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

// The card is a fake, which runs nothing: this shows what it would be given, and what becomes of its faults.
func TestPTXIsLinkedAndGivenToACard(t *testing.T) {
	if testing.Short() {
		t.Skip("it probes every clang")
	}
	t.Setenv("OCL_ICD_VENDORS", devicetest.FakeICD(t))
	t.Setenv("FAKE_ICD_PTX", "1")
	t.Setenv("FAKE_ICD_GPU", "1")
	devices := devicetest.Pool(t, pool.Options{Keep: []string{"nvptx", "fake"}}).Devices()
	i := slices.IndexFunc(devices, func(d drivers.Device) bool { return len(d.Info().Runners) > 0 && d.Info().Standing == drivers.Current })
	if i < 0 {
		t.Skip("it needs a current clang, libclc and libdevice; `make compilers` sets them up")
	}
	d := devices[i]
	if info := d.Info(); !info.GPU || info.Library != "libclc or libdevice" {
		t.Errorf("%+v", info)
	}

	job := launchOf("kernel void k(global int *o) { o[get_global_offset(0)] = isinf((double)o[0] / o[1]) + sin((float)o[0]); }")
	job.WentWrong = func(drivers.Outcome) bool { return true }
	o := run(t, d, job)
	if o.Status != drivers.Ran || o.Stage != drivers.StageRunner || bytes.Contains(o.Output, []byte(".extern .func")) {
		t.Fatalf("%s in the stage %q: %s\n%s", summary(o), o.Stage, o.Log, o.Output)
	}
	if c := o.Controls; len(c) != 2 || !slices.Contains(c[0].Options, "-cl-nv-opt-level=0") || !c[1].FromSource {
		t.Errorf("controls: %+v", c)
	}

	job.Case.Variant = "sm_120"
	if o := run(t, d, job); o.Status != drivers.Built {
		t.Errorf("PTX for a newer card: %s", summary(o))
	}
	job.Case.Variant, job.Case.Tests[0].Launch.Offset[0] = "", 1
	if o := run(t, d, job); o.Status != drivers.Built {
		t.Errorf("a launch with an offset, which our stand-in for get_global_offset would get wrong: %s", summary(o))
	}
	if o := run(t, d, launchOf("void FAKE_SEGV(void) {}\nkernel void k(global int *o) {}")); o.Status != drivers.Died || o.Stage != drivers.StageRunner {
		t.Errorf("a runner that crashes: %s in the stage %q", summary(o), o.Stage)
	}
}
