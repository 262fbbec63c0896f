package corpus

import "testing"

func TestAllowList(t *testing.T) {
	for text, allowed := range map[string]bool{
		`-cl-std=CL2.0 -D A -DB=-1 -D"C(x)=x + 1" -UD -I ../inc -w -Werror -O2 -cl-mad-enable`: true,

		`-Xclang -load`: false, `-fplugin=a.so`: false, `-fpass-plugin=a.so`: false, `-o out`: false, `@file`: false, `-include a.h`: false,
		`-D`: false, `-D -fplugin=a.so`: false, `-I @file`: false, `"-DA=1 -fplugin=a.so"`: false, `'-DA=" -Xclang'`: false, `-cl-x=/a.so`: false,
	} {
		options, _ := SplitOptions(text)
		if err := CheckOptions(options); (err == nil) != allowed {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSealedCasesReadNoFile(t *testing.T) {
	for source, sealed := range map[string]bool{
		"#pragma OPENCL FP_CONTRACT OFF\nkernel void k(global int *plasma) {}": true,

		`#include "/etc/passwd"`: false, "#inc\\\nlude <a>": false, "%:/**/ embed <a>": false, "#if __has_include(<a>)": false,
		"#define J(a, b) a##b": false, `__asm__(".inc" "bin");`: false, "#pragma GCC dependency <a>": false,
	} {
		if err := (&Case{Source: source}).CheckSealed(); (err == nil) != sealed {
			t.Errorf("%q: %v", source, err)
		}
	}
	if (&Case{Options: []string{"-I/etc"}}).CheckSealed() == nil {
		t.Error("an include directory was allowed")
	}
}

func TestLanguageVersion(t *testing.T) {
	for header, want := range map[string]int{
		"": 120, "build_options: -cl-std=CL1.1 -cl-std=cl3.0": 300, "build_options: -cl-std=CLC++": 0,
		"clc_version_min: 10": 120, "clc_version_min: 20": 200, "clc_version_max: 11": 110,
	} {
		if got := LanguageVersion(mustParse(t, "/*!\n[config]\n"+header+"\n!*/").Options); got != want {
			t.Errorf("%q: %d, want %d", header, got, want)
		}
	}
}

func TestAdmits(t *testing.T) {
	target := Target{Versions: []int{110, 120}, Extensions: []string{"cl_khr_fp64"}}
	if err := (Requirements{MinVersion: 110, MaxVersion: 110, Extensions: target.Extensions, Device: "^gfx"}).Admits(target, "p", "gfx900"); err != nil {
		t.Error(err)
	}
	for _, r := range []Requirements{{MinVersion: 200}, {MaxVersion: 100}, {Images: true}, {Extensions: []string{"x"}}, {Platform: "q"}, {Device: "("}} {
		if r.Admits(target, "p", "gfx900") == nil {
			t.Errorf("%+v admits it", r)
		}
	}
}
