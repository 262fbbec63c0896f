package generator

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestTheSweepTriesEachFunctionAtItsSpecialValues(t *testing.T) {
	var members []*Result
	calls := map[string]*corpus.Case{}
	for n := range standardSweep(1) {
		r, err := Sweep(n, Options{})
		if err != nil || r.Attempts > 1 {
			t.Fatalf("case %d: %v", n, err)
		}
		if n%20 == 0 {
			members = append(members, r)
			throughFile(t, r.Case)
		}
		for _, name := range []string{"atan2", "mad_sat", "convert_uchar_sat_rtp"} {
			if strings.Contains(r.Case.Source, " "+name+"(") && calls[name] == nil {
				calls[name] = r.Case
			}
		}
	}
	if _, err := NewPack(members); err != nil || len(calls) != 3 {
		t.Fatalf("%d of the functions are called, and packing gave %v", len(calls), err)
	}
	// Both zeros, both infinities and NaN meet one another.
	in := slices.Collect(slices.Chunk(calls["atan2"].Tests[0].Args[0].Data, 4))
	pairs := map[string]bool{}
	for i := range len(in) / 2 {
		pairs[string(in[i])+string(in[len(in)/2+i])] = true
	}
	special := []string{"\x00\x00\x00\x00", "\x00\x00\x00\x80", "\x00\x00\x80\x7f", "\x00\x00\x80\xff"}
	for _, x := range special {
		for _, y := range special {
			if !pairs[x+y] {
				t.Errorf("atan2 never gets %x and %x", x, y)
			}
		}
	}
}

func TestTheSweepGoesOnToHalvesAndVectors(t *testing.T) {
	devicetest.Slow(t)
	without := corpus.DefaultTarget()
	without.Extensions = slices.DeleteFunc(slices.Clone(without.Extensions), func(e string) bool { return e == "cl_khr_fp16" })
	with := without
	with.Extensions = append(slices.Clone(with.Extensions), "cl_khr_fp16")
	var types []string
	for n := range SweepLength(true) {
		r, err := Sweep(n, Options{Target: with})
		if err != nil {
			t.Fatal(err)
		}
		if r.Attempts > 1 {
			t.Errorf("case %d took %d drafts", n, r.Attempts)
		}
		if !strings.Contains(r.Case.Source, " sign(") {
			continue
		}
		throughFile(t, r.Case)
		in := r.Case.Tests[0].Args[0]
		types = append(types, in.Type.String())
		negativeZero := append(make([]byte, in.Type.Scalar.Size()-1), 0x80)
		if !slices.ContainsFunc(slices.Collect(slices.Chunk(in.Data, len(negativeZero))), func(lane []byte) bool { return bytes.Equal(lane, negativeZero) }) {
			t.Errorf("sign never gets a %s with -0", in.Type)
		}
		if _, err := Sweep(n, Options{Target: without}); (err != nil) != (in.Type.Scalar == "half") {
			t.Errorf("without half arithmetic, %s gives %v", in.Type, err)
		}
	}
	for _, want := range []string{"float", "half", "half4", "float3", "double16"} {
		if !slices.Contains(types, want) {
			t.Errorf("sign is swept on %v, but not on %s", types, want)
		}
	}
}

// loneSweep returns the cases of the sweep that run alone, of those that a device is given.
func loneSweep(t *testing.T, target corpus.Target) (list []*Result) {
	t.Helper()
	for n, c := range sweepBeforeVectors() {
		if !c.alone {
			continue
		}
		r, err := Sweep(n, Options{Target: target})
		switch {
		case err != nil && strings.Contains(err.Error(), "the device lacks"):
		case err != nil || r.Attempts > 1 || r.Packable():
			t.Fatalf("case %d gave %v", n, err)
		default:
			list = append(list, r)
		}
	}
	return list
}

func TestTheSweepReachesGroupsImagesAndPrintf(t *testing.T) {
	devicetest.Slow(t)
	var all strings.Builder
	for i, r := range loneSweep(t, corpus.DefaultTarget()) {
		if all.Write(r.Case.Marshal()); i%10 == 0 {
			throughFile(t, r.Case)
		}
	}
	wanted := []string{`image1d_buffer_t`, `image3d_t`, `channel_order LUMINANCE`, `HALF_FLOAT`, `MIRRORED_REPEAT`, `%-\d+\.\d+s`, `v3hh[xX]`, `work_group_reduce_add\(\(half\)`}
	for _, name := range builtins.Names() {
		if class := builtins.ClassOf(name); class == builtins.WorkGroup || class == builtins.SubGroup && !strings.HasPrefix(name, "intel_") {
			wanted = append(wanted, name+`\(`)
		}
	}
	for _, pattern := range wanted {
		if !regexp.MustCompile(pattern).MatchString(all.String()) {
			t.Errorf("no case has %s", pattern)
		}
	}
}

func TestTheSweepLeavesOutWhatADeviceLacks(t *testing.T) {
	plain := corpus.Target{AddressBits: 64, Versions: []int{120, 300}, MaxGroupSize: 256}
	for _, r := range loneSweep(t, plain) {
		if !slices.Contains(r.Features, "printf-format") {
			t.Errorf("a device with neither images nor collectives is given\n%s", r.Case.Source)
		}
	}
}
