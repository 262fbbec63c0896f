package diagnose

import (
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

// Mesa 22.3 goes wrong about an int that is widened and compared, whatever does the comparing.
func TestOneCauseHasOneSignature(t *testing.T) {
	device := devicetest.Open(t, "rusticl-22.3")
	lab := &Lab{Devices: []drivers.Device{device}}
	for body, want := range map[string]string{
		"o[0] = a < 6L;": "wrong-code: conversion (integer to integer)",
		"for (uint i = 0; i < 1; i++) o[0] = 0 < (long)a;":  "wrong-code: conversion (integer to integer)",
		"o[0] = convert_short_sat((long)a);":                "wrong-code: conversion (integer to integer)",
		"o[0] = convert_int_sat(as_float(a + 0x7fc00000));": "wrong-code: convert_type_sat (float to integer)",
	} {
		c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer int[1] 0\narg_in: 1 int 0\n!*/\n"+
			"kernel void k(global int *o, int a) { "+body+" }\n"))
		if err != nil {
			t.Fatal(err)
		}
		trial, err := lab.Try(t.Context(), device, c)
		if err != nil {
			t.Fatal(err)
		}
		d := &Diagnosis{Finding: trial.Finding(), lab: lab, original: trial, trial: trial}
		if err := d.identify(t.Context()); err != nil {
			t.Fatal(err)
		}
		if d.Identity.Signature != want {
			t.Errorf("%s has the signature %q, want %q", body, d.Identity.Signature, want)
		}
	}
}
