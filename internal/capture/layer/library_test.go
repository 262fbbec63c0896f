package layer

import (
	"debug/elf"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"testing"
)

// A reference from the layer's code to anything that Library does not copy would crash the captured program.
func TestTheCodeNeedsOnlyItselfAndItsState(t *testing.T) {
	for _, compiler := range []string{"cc", "clang-15", "clang-22"} {
		t.Run(compiler, func(t *testing.T) {
			if _, err := exec.LookPath(compiler); err != nil {
				t.Skip(err)
			}
			object := filepath.Join(t.TempDir(), "layer.o")
			// Distributions' flags come first, and then those of the #cgo line.
			args := []string{"-fPIC", "-O3", "-fstack-protector-strong", "-D_FORTIFY_SOURCE=2", "-O1", "-fno-stack-protector", "-Wall", "-Werror"}
			if out, err := exec.Command(compiler, append(args, "-c", "-o", object, "layer.c")...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			for _, name := range referredTo(t, object) {
				if name != "clfuzz_layer" && name != ".bss" {
					t.Errorf("the code refers to %s", name)
				}
			}
		})
	}
}

// referredTo lists the sections, and the undefined symbols, that the layer's code refers to.
func referredTo(t *testing.T, object string) (names []string) {
	f, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	symbols, _ := f.Symbols()
	section := f.Section(".relaclfuzz_layer")
	relocations := make([]elf.Rela64, section.Size/section.Entsize)
	if err := binary.Read(section.Open(), f.ByteOrder, relocations); err != nil {
		t.Fatal(err)
	}
	for _, r := range relocations {
		if s := symbols[elf.R_SYM64(r.Info)-1]; s.Section == elf.SHN_UNDEF {
			names = append(names, s.Name)
		} else {
			names = append(names, f.Sections[s.Section].Name)
		}
	}
	return names
}
