package llvmtest

import (
	"slices"
	"strings"
	"testing"
)

const module = `; ModuleID = 'k.cl'
source_filename = "k.cl"
target triple = "spirv64"

; Function Attrs: nounwind
define protected void @k(ptr noundef captures(none) initializes((0, 4), (8, 12)) %0) local_unnamed_addr #0 !kernel_arg_type !1 {
  br label %2

2:                ; preds = %1
  store i32 0, ptr %0, align 4, !tbaa !2
  ret void
}

attributes #0 = { nounwind }
!1 = !{!"int*"}
`

func TestTheBarestFormComesFirst(t *testing.T) {
	got := forms(module)
	const bare = "define void @k(ptr %0) {\n  br label %2\n\n2:\n  store i32 0, ptr %0, align 4\n  ret void\n}\n"
	if len(got) != 2 || got[0] != bare || !strings.Contains(got[1], "attributes #0") || strings.Contains(got[1], "k.cl") {
		t.Errorf("got %q", got)
	}
}

func TestCommands(t *testing.T) {
	tools := map[string]string{"llc": "llc", "opt": "/my tools/opt"}
	amd := Clang{strings.Fields("clang -cl-opt-disable -target amdgcn -S -mcpu=gfx1100 -mwavefrontsize64 -mllvm -global-isel -Oz -o {out} {}"), tools}
	ptx := Clang{strings.Fields("clang --target=nvptx64 -S -Xclang -mlink-builtin-bitcode -Xclang a.bc -Wp,-Dx -march=sm_90 --cuda-feature=+ptx78 -O3 -o {out} {}"), tools}
	verified := Clang{strings.Fields("clang -target spirv64 -c -O0 -o {out} {}"), tools}.BackEndTests(module)[0]
	verified.Verifier = []string{"spirv-val", Output}
	for want, test := range map[string]Test{
		"llc -mtriple=amdgcn -mcpu=gfx1100 -mattr=+wavefrontsize64 -global-isel -O2 %s -o /dev/null":                             amd.BackEndTests(module)[0],
		"'/my tools/opt' -mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx78 -passes=gvn %s -o /dev/null":                                 ptx.PassTests(module, "gvn")[0],
		"clang --target=nvptx64 -S -march=sm_90 --cuda-feature=+ptx78 -O3 -Xclang -disable-llvm-passes -w -x ir %s -o /dev/null": ptx.BackEndTests(module)[2],
		"llc -mtriple=spirv64 -O0 -filetype=obj %s -o %t && spirv-val %t":                                                        verified,
	} {
		if got, _, _ := strings.Cut(test.File(), "\n"); got != "; RUN: "+want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLandmarks(t *testing.T) {
	log := "LLVM ERROR: Cannot select: t7: i64 = bswap t5\n1. Running pass 'Function Pass Manager' on module\n2. Running pass 'DAG->DAG Selection' on function '@k'\n"
	want := []string{"Cannot.*select.*i64.*bswap", "Running pass 'DAG->DAG Selection"}
	if got := landmarks(log, "Cannot select: i64 = bswap, in a loop"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
