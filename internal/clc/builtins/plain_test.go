package builtins_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// runExpansion has the reference run o's expansion on each set of arguments, eight bytes to a value.
// The result is the fourth value, and a second result the third.
func runExpansion(t *testing.T, o *builtins.Overload, calls [][]types.Value) []byte {
	var params, args []string
	for i, p := range o.Params {
		if p.Kind == types.Pointer {
			params, args = append(params, fmt.Sprintf("global %v *%c", o.Out, 'a'+i)), append(args, fmt.Sprintf("(global %v *)(p + 16)", o.Out))
		} else {
			params, args = append(params, fmt.Sprintf("%v %c", p, 'a'+i)), append(args, fmt.Sprintf("*(global %v *)(p + %d)", p, 8*i))
		}
	}
	data := make([]byte, 32*len(calls))
	for n, call := range calls {
		for i, arg := range call {
			binary.LittleEndian.PutUint64(data[32*n+8*i:], arg[0].Bits)
		}
	}
	result := reference.Judge(t.Context(), &corpus.Case{
		Source: fmt.Sprintf("%[1]v f(%[2]s) {\n%[3]s\n}\nkernel void k(global uchar *p) { p += 32 * get_global_id(0); *(global %[1]v *)(p + 24) = f(%[4]s); }",
			o.Result, strings.Join(params, ", "), o.Expansion(), strings.Join(args, ", ")),
		Tests: []corpus.Test{{
			Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{len(calls), 1, 1}, Local: [3]int{1, 1, 1}},
			Args: []corpus.Arg{{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UChar, Lanes: 1}, Data: data}},
		}},
	}, corpus.DefaultTarget(), reference.Options{})
	if result.Verdict != corpus.OK {
		t.Errorf("%v: %s", o, result.Message)
		return nil
	}
	return result.Outputs[0][0].Data
}

func TestExpansionsAgreeWithTheTable(t *testing.T) {
	r := builtins.Seeded()
	for _, o := range builtins.PureOverloads(1) {
		if o.Expansion() == "" || len(o.Params) > 2 && o.Out != nil {
			continue
		}
		var calls [][]types.Value
		var wants []types.Value
		for len(calls) < 100 {
			args := builtins.RandomArgs(r, o)
			o.Force(args)
			if want, fault := builtins.Call(o, builtins.Env{}, args...); fault == builtins.NoFault {
				calls, wants = append(calls, args), append(wants, want)
			}
		}
		data := runExpansion(t, o, calls)
		for i, result := range []*types.Type{o.Result, o.Out}[:len(wants[0])] {
			for n, k := 0, result.Kind; 32*n < len(data); n++ {
				if got := builtins.Int(k, binary.LittleEndian.Uint64(data[32*n+24-8*i:])); !builtins.Covers(k, wants[n][i], got) {
					t.Errorf("%v of %s gives %s, not %s", o, builtins.Show(o.Params[0].Kind, calls[n]...), builtins.Show(k, types.Value{got}), builtins.Show(k, wants[n][i:i+1]))
					break
				}
			}
		}
	}
}
