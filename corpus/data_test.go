package corpus

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func withArgs(lines string) string {
	return "/*!\n[config]\nkernel_name: k\n[test]\n" + lines + "\n!*/\nkernel void k() {}\n"
}

func TestAnAliasIsTheSameBuffer(t *testing.T) {
	apart := "arg_in: 0 buffer int[2] 1 2\narg_in: 1 int 5\narg_in: 2 buffer int[2] 1 2\n"
	c := mustParse(t, withArgs(apart+"# clfuzz: arg_in 2 alias 0"))
	if test := c.Tests[0]; test.Owner(0) != 0 || test.Owner(1) != 1 || test.Owner(2) != 0 {
		t.Errorf("the arguments are %+v", test.Args)
	}
	if c.Hash() == mustParse(t, withArgs(apart)).Hash() {
		t.Error("the hash does not tell one buffer from two equal ones")
	}
	c.Tests[0].Args = append([]Arg{c.Tests[0].Args[1]}, c.Tests[0].Args...)
	if text := string(c.Marshal()); !strings.Contains(text, "# clfuzz: arg_in 3 alias 1\n") || mustParse(t, text).Hash() != c.Hash() {
		t.Errorf("the alias did not follow its owner:\n%s", text)
	}
}

func TestSaveSharesLargeContent(t *testing.T) {
	dir := t.TempDir()
	c := mustParse(t, withArgs("arg_in: 0 buffer float[100000] repeat 1 2 3\narg_in: 1 buffer int[2] 7 8\n# clfuzz: arg_in 2 alias 0"))
	c.Source += strings.Repeat("// a long source\n", 10_000)
	first, err := c.Save(filepath.Join(dir, "a.cl"))
	if want := 400_000 + len(c.Body()); err != nil || first < want || first > want+500 {
		t.Fatalf("the first case added %d bytes, want about %d: %v", first, want, err)
	}
	if second, err := c.Save(filepath.Join(dir, "b.cl")); err != nil || second > 500 {
		t.Errorf("the second case added %d bytes: %v", second, err)
	}
	if loaded, err := Load(filepath.Join(dir, "b.cl")); err != nil || loaded.Hash() != c.Hash() {
		t.Errorf("the case did not come back: %v", err)
	}
}

func TestSaveKeepsASmallCaseInOneFile(t *testing.T) {
	c, path := mustParse(t, sample), filepath.Join(t.TempDir(), "k.cl")
	if _, err := c.Save(path); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); !bytes.Equal(text, c.Marshal()) {
		t.Errorf("got\n%s", text)
	}
}

func TestBadDataIsNamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "x.bin"), make([]byte, 8), 0o666); err != nil {
		t.Fatal(err)
	}
	for lines, want := range map[string]string{
		"arg_in: 0 buffer int[3] file x.bin":            "not a file of 12 bytes",
		"arg_in: 0 buffer int[2] file y.bin":            "no such file",
		"arg_in: 0 buffer int[2] file ../x.bin":         "outside",
		"arg_in: 0 buffer int[999999999999] file x.bin": "limit",
		"arg_in: 0 alias 0":                             "earlier argument",
		"arg_in: 0 int 1\narg_in: 1 alias 0":            "no arg_in that is a buffer",
	} {
		path := filepath.Join(dir, "k.cl")
		if err := os.WriteFile(path, []byte(withArgs(lines)), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", lines, err, want)
		}
	}
	if _, err := Parse(filepath.Join(dir, "k.cl"), []byte(withArgs("arg_in: 0 buffer int[2] file x.bin"))); err == nil {
		t.Error("a case from a message read a file")
	}
}
