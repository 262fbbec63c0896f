package pool_test

import (
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

const tellsAVX = `/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer int[1] 0
!*/
kernel void k(global int *o) {
#ifdef __AVX__
  o[0] = 1;
#endif
}`

func poclWithVariants(t *testing.T) drivers.Device {
	t.Helper()
	devicetest.Slow(t)
	d := devicetest.Open(t, "pocl")
	if !d.Info().Offers("sse2") {
		t.Skip("this processor has no AVX")
	}
	return d
}

func TestEachVariantOfARuntimeHasItsOwnWorkers(t *testing.T) {
	d := poclWithVariants(t)
	for _, variant := range []string{"", "sse2", "", "sse2"} {
		job := parse(t, "k.cl", tellsAVX)
		job.Case.Variant = variant
		o := run(t, d, job)
		if o.Status != drivers.Ran || (o.Buffers[0][0][0] == 1) != (variant == "") {
			t.Errorf("the variant %q gives %s with %v", variant, summary(o), o.Buffers)
		}
	}
}

func TestTheUsersSettingLeavesAnAxisAlone(t *testing.T) {
	poclWithVariants(t)
	t.Setenv("POCL_KERNELLIB_NAME", "sse2")
	info := devicetest.Pool(t, pool.Options{Keep: []string{"pocl"}}).Devices()[0].Info()
	if slices.ContainsFunc(info.Axes, func(a drivers.Axis) bool { return a.Name == "instruction set" }) {
		t.Errorf("the axes are %+v", info.Axes)
	}
}

func TestARuntimeLoadsItsOwnBinaryAgain(t *testing.T) {
	d := poclWithVariants(t)
	for option, want := range map[string]drivers.Status{"-w": drivers.Ran, "-cl-no-such-option": drivers.Refused} {
		job := parse(t, "k.cl", tellsAVX)
		job.Experiment = &drivers.Experiment{Reload: []string{option}}
		if o := run(t, d, job); o.Status != want {
			t.Errorf("with %s: %s: %s", option, summary(o), o.Log)
		}
	}
}
