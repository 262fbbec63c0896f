package reference_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/triage"
)

func printing(t *testing.T, items int, body string) (*corpus.Case, corpus.Judgement) {
	t.Helper()
	launch := corpus.Launch{Dims: 1, Global: [3]int{items, 1, 1}, Local: [3]int{items, 1, 1}}
	c := &corpus.Case{Source: "kernel void k() {\n" + body + "}\n", Tests: []corpus.Test{{Kernel: "k", Launch: launch}}}
	j := reference.Judge(t.Context(), c, corpus.DefaultTarget(), reference.Options{}).Judgement
	if j.Verdict != corpus.OK || len(j.Printed) != 1 {
		t.Fatal(j.Message, j.Warnings)
	}
	return c, j
}

func TestPrintfAgreesWithTheCLibrary(t *testing.T) {
	r, body := rand.New(rand.NewPCG(1, 2)), ""
	one := func(words ...string) string { return words[r.IntN(len(words))] }
	for range 600 {
		layout := one("", "-", "+", " ", "0", "+0", "- ") + one("", "1", "9", "14") + one("", ".0", ".1", ".4")
		switch r.IntN(4) {
		case 0:
			body += fmt.Sprintf("printf(\"%%%s%s%s|\", %d);\n", layout, one("", "h", "hh"), one("d", "i", "u"), int32(r.Uint32())>>r.IntN(33))
		case 1:
			body += fmt.Sprintf("printf(\"%%%s%sl%s|\", %dUL);\n", one("", "#"), layout, one("o", "x", "X"), r.Uint64()>>r.IntN(80))
		default:
			body += fmt.Sprintf("printf(\"%%%s%s%s|\", %s%de%d);\n", one("", "#"), layout, one("f", "e", "E", "g", "G"), one("", "-"), r.IntN(100_000)>>r.IntN(18), r.IntN(14)-9)
		}
	}
	body += `printf("%5s|%-4.2s|%3c|%%\n", "abc", "abc", 'x');`
	program := filepath.Join(t.TempDir(), "print")
	if err := os.WriteFile(program+".c", []byte("#include <stdio.h>\nint main(void) {\n"+body+"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("cc", "-w", "-o", program, program+".c").CombinedOutput(); err != nil {
		t.Skipf("cc: %v: %s", err, out)
	}
	want, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, j := printing(t, 1, body)
	calls, got := strings.Split(body, "\n"), strings.Split(j.Printed[0].String(), "|")
	for i, text := range strings.Split(string(want), "|") {
		if got[i] != text {
			t.Errorf("%s prints %q, want %q", calls[min(i, len(calls)-1)], got[i], text)
		}
	}
}

func TestWhatADeviceMayPrint(t *testing.T) {
	for _, c := range []struct {
		items        int
		body         string
		right, wrong string
	}{
		{1, `printf("a=%d\n", 1); printf("%v2hhx\n", (uchar2)(10, 255));`, "built\na=1\na,ff\n", "a,ff\na=1\n"},
		{1, `printf("%.2f %.9f %.0f!", sqrt(2.0f), sqrt(2.0f), 2.5f);`, "1.41 1.414213657 3!", "1.42 1.414213538 2!"},
		{2, `printf("item %d\n", (int)get_global_id(0));`, "item item 10\n\n", "item 0\nitem 0\n"},
	} {
		_, j := printing(t, c.items, c.body)
		if p := j.Printed[0]; p.Lacks(c.right) != "" || p.Lacks(c.wrong) == "" {
			t.Errorf("%s: %q for the right text, and %q for the wrong", c.body, p.Lacks(c.right), p.Lacks(c.wrong))
		}
	}
	_, j := printing(t, 1, `printf("%80d is wide\n", 1);`)
	if lack := j.Printed[0].Lacks(fmt.Sprintf("%80d is wild\n", 1)); !strings.Contains(lack, "1 is wide") {
		t.Errorf("%s does not show the difference", lack)
	}
}

func TestDevicesAreHeldToTheirText(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts each runtime")
	}
	c, j := printing(t, 1, `printf("%d %s %.2f %v2hld\n", -7, "and", 1.25f, (int2)(3, 4));`)
	_, other := printing(t, 1, `printf("-8 and 1.25 3,4\n");`)
	for _, id := range []string{"pocl-3.1", "oclgrind", "intel-cpu"} {
		t.Run(id, func(t *testing.T) {
			d := devicetest.Open(t, id)
			out, err := d.Run(t.Context(), drivers.Job{Case: c})
			if err != nil {
				t.Fatal(err)
			}
			for verdict, judgement := range map[corpus.Verdict]corpus.Judgement{corpus.OK: j, corpus.WrongCode: other} {
				if got := (*triage.Rules)(nil).Judge(triage.Run{Case: c, Judgement: judgement, Device: d.Info(), Outcome: out}); got.Verdict != verdict {
					t.Errorf("%s (%s), want %s; the log is %q", got.Verdict, got.Message, verdict, out.Log)
				}
			}
		})
	}
}
