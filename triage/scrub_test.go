package triage

import "testing"

func TestOneGapHasOneSignature(t *testing.T) {
	const selecting = "LLVM ERROR: Cannot select: 0x55c801c627e8: "
	const oclgrind = "OCLGRIND FATAL ERROR (common.cpp:192)\n"
	const undeclared = "k.cl:1:32: error: implicit declaration of function "
	bugs := [][]string{
		{selecting + "ch = seteq", selecting + "ch = setne", selecting + "ch = setult"},
		{selecting + "i1 = setcc t1, t2"},
		{selecting + "i32,ch = AtomicLoadUMax<(load store)>", selecting + "i32,ch = AtomicLoadOr<(load store)>", selecting + "i32,ch = AtomicSwap<(load store)>"},
		{selecting + "i32,ch = AtomicLoad<(load)>"},
		{oclgrind + "Unsupported constant int size: 5 bytes", oclgrind + "Unsupported signed int size: 3 bytes"},
		{oclgrind + "Unsupported constant pointer value: 3"},
		{undeclared + "'vstore_half_rtp'", undeclared + "'vloada_half3'"},
		{undeclared + "'vload2'", undeclared + "'vload16'"},
	}
	var rules *Rules
	owner := map[string]int{}
	for i, logs := range bugs {
		for _, log := range logs {
			for _, f := range rules.ParseLog(log + "\n") {
				if j, seen := owner[f.Signature]; seen && j != i {
					t.Errorf("%q shares the signature %q with %q", log, f.Signature, bugs[j][0])
				}
				owner[f.Signature] = i
			}
		}
	}
	if len(owner) != len(bugs) {
		t.Errorf("%d bugs have the signatures %v", len(bugs), owner)
	}
}
