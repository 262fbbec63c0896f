package reducer

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

const hashcatDir = "/usr/share/hashcat/OpenCL"

// hashcatKernel is over a megabyte once its includes are in, nearly all of it unused.
func hashcatKernel(t *testing.T, planted string) *corpus.Case {
	text, err := os.ReadFile(filepath.Join(hashcatDir, "m00000_a0-pure.cl"))
	if err != nil {
		t.Skip("hashcat-data is not installed")
	}
	const anchor = "md5_final (&ctx);"
	return &corpus.Case{
		Source: strings.Replace(string(text), anchor, anchor+planted, 1),
		Options: strings.Fields(`-DKERNEL_STATIC -DINCLUDE_PATH=` + hashcatDir + ` -DXM2S(x)=#x -DM2S(x)=XM2S(x) -I ` + hashcatDir + `
			-DLOCAL_MEM_TYPE=2 -DVENDOR_ID=64 -DVECT_SIZE=1 -DDEVICE_TYPE=2 -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1
			-DDGST_ELEM=4 -DKERN_TYPE=0 -DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0`),
	}
}

func TestHashcatComesToThePlantedCall(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	c := hashcatKernel(t, "ctx.h[0] = mad_sat(ctx.h[1], ctx.h[2], il_pos);")
	res, err := Reduce(t.Context(), c, func(_ context.Context, c *corpus.Case, _ corpus.Judgement) (bool, error) {
		return strings.Contains(c.Source, "mad_sat"), nil
	}, Options{Strictness: Valid, BuildOnly: true, MaxTests: 100})
	if err != nil || !res.Finished || strings.Count(res.Case.Source, "\n") > 3 || len(res.Case.Options) > 0 {
		t.Errorf("error %v after %d tests, with options %q and\n%.2000s", err, res.Tests, res.Case.Options, res.Case.Source)
	}
}
