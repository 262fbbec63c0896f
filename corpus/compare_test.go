package corpus

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"testing"
)

func TestCompare(t *testing.T) {
	around := map[int]Range{0: {Scalar: Float, Lo: 0, Hi: 2}}
	for _, tc := range []struct {
		typ, want, got string
		o              Output
		mismatches     string
	}{
		{"int2", "1 2 3 4", "1 2 3 -4", Output{Arg: 2}, "[arg 2[1].s1: expected 4, got -4]"},
		{"ulong", "0xffffffffffffffff", "0xfffffffffffffffe", Output{}, "[arg 0[0]: expected 0xffffffffffffffff, got 0xfffffffffffffffe]"},
		{"char", "-1 -128", "1 127", Output{Tolerance: Tolerance{Amount: 2}}, "[arg 0[1]: expected -128, got 127]"},
		{"uchar", "1 1", "3 5", Output{Free: []byte{2, 2}}, "[arg 0[1]: expected 1, got 5]"},
		{"float", "nan 0 inf", "nan(0xff800001) -0 nan", Output{}, "[arg 0[1]: expected 0, got -0 arg 0[2]: expected inf, got nan]"},
		{"float", "1 1 1e-45", "1.0000002 1.0000004 -1e-45", Output{Tolerance: Tolerance{2, true}}, "[arg 0[1]: expected 1, got 1.0000004]"},
		{"double", "1 1", "1.05 100", Output{Tolerance: Tolerance{Amount: 0.1}}, "[arg 0[1]: expected 1, got 100]"},
		{"float", "1", "-0", Output{Ranges: around}, "[]"},
		{"float", "1", "nan", Output{Ranges: around}, "[arg 0[0]: expected 0 to 2, got nan]"},
		{"int", "1 2", "1", Output{}, "[arg 0[0]: expected 8 bytes, got 4 bytes]"},
	} {
		tc.o.Type, tc.o.Data = encode(t, tc.typ, tc.want)
		_, got := encode(t, tc.typ, tc.got)
		if text := fmt.Sprint(tc.o.Compare(got)); text != tc.mismatches || tc.o.Matches(got) != (text == "[]") {
			t.Errorf("%s %s against %s: %s", tc.typ, tc.want, tc.got, text)
		}
	}
	if o := (Output{Type: Type{Char, 3}, Data: []byte{1, 2, 3, 0}}); !o.Matches([]byte{1, 2, 3, 9}) {
		t.Error("a 3-vector's padding was compared")
	}
}

func TestMisses(t *testing.T) {
	ref := Output{Ranges: map[int]Range{0: {Scalar: Float, Lo: 1, Hi: 2}}}
	ref.Type, ref.Data = encode(t, "float", "1.5 -0")
	for _, tc := range []struct {
		claim     string
		tolerance float64
		misses    string
	}{
		{"2 0", 0, "[]"},
		{"2.5 0", 0.5, "[]"},
		{"2.5 0", 0.25, "[arg 0[0]: expected 2.5, got 1 to 2]"},
		{"1 nan", 0, "[arg 0[1]: expected nan, got -0]"},
	} {
		claim := Output{Tolerance: Tolerance{Amount: tc.tolerance}}
		claim.Type, claim.Data = encode(t, "float", tc.claim)
		if text := fmt.Sprint(claim.Misses(ref)); text != tc.misses {
			t.Errorf("%s within %g: %s", tc.claim, tc.tolerance, text)
		}
	}
}

func TestOpenValuesSurviveTheFileAndJSON(t *testing.T) {
	float, data := encode(t, "float", "1 2 3")
	o := Output{Type: float, Data: data, Ranges: map[int]Range{4: {Float, math.Inf(-1), math.Inf(1), true}}}
	c := &Case{Tests: []Test{{Launch: Launch{Dims: 1, Global: [3]int{1, 1, 1}}, Args: []Arg{{Kind: Buffer, Type: float, Data: data}}}}}
	c.Expect([][]Output{{o}})
	_, got := encode(t, "float", "1 nan 4")
	if text := fmt.Sprint(mustParse(t, string(c.Marshal())).Tests[0].Want[0].Compare(got)); text != "[arg 0[2]: expected 3, got 4]" {
		t.Errorf("from the file: %s", text)
	}
	var back Output
	text, _ := json.Marshal(o)
	if err := json.Unmarshal(text, &back); err != nil || !reflect.DeepEqual(back, o) {
		t.Errorf("from JSON: %+v, %v", back, err)
	}
}
