package builtins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func versionName(version int) string {
	return fmt.Sprintf("OpenCL C %d.%d", version/100, version/10%10)
}

func missing(name, lack string) *Error {
	err := &Error{Message: fmt.Sprintf("'%s' needs %s", name, lack), Missing: true}
	if version, ok := strings.CutPrefix(lack, "OpenCL C "); ok {
		err.Hint = "build with -cl-std=CL" + version
	} else {
		err.Message += ", which the device does not have"
	}
	return err
}

// A mismatch is a call that matches no overload, or several.
type mismatch struct {
	name string
	args []*types.Type
	// overloads are those of the dialect with as many parameters.
	overloads []*Overload
}

func (e *entry) explain(args []*types.Type, d Dialect, ambiguous bool) *Error {
	available := Overloads(e.name, d)
	if len(available) == 0 {
		all := e.overloads(d.AddressBits)
		ofVersion := slices.IndexFunc(all, func(o *Overload) bool { return d.Version >= o.since })
		return missing(e.name, d.lacks(all[max(ofVersion, 0)]))
	}
	m := mismatch{name: e.name, args: args}
	for _, o := range available {
		if len(o.Params) == len(args) {
			m.overloads = append(m.overloads, o)
		}
	}
	err := &Error{Message: "no overload matches the call " + spellCall(e.name, args)}
	if ambiguous {
		err.Message = "the call " + spellCall(e.name, args) + " is ambiguous"
	}
	// Extensions add overloads to these that the table does not have.
	class := e.definitions[0].class
	err.Unsupported = class == Other || class == SubGroup || class == Image && beyondCoreImages(args, d) ||
		class == Atomic && d.Has != nil && d.Has("cl_ext_float_atomics") && strings.HasPrefix(e.name, "atomic_fetch_")
	if len(m.overloads) == 0 {
		err.Hint = "it is called like " + spellCall(e.name, available[0].Params)
		return err
	}
	for _, advise := range advisers {
		if reason, hint := advise(m); hint != "" {
			err.Message, err.Hint = strings.TrimSuffix(err.Message+": "+reason, ": "), hint
			break
		}
	}
	return err
}

func beyondCoreImages(args []*types.Type, d Dialect) bool {
	return d.Has != nil && d.Has("cl_khr_mipmap_image") ||
		slices.ContainsFunc(args, func(t *types.Type) bool { return t.Kind == types.Opaque && strings.Contains(t.Name, "msaa") })
}

// advisers each know one common mistake, and give its reason and hint.
var advisers = []func(mismatch) (reason, hint string){
	mismatch.scalarConverted, mismatch.wrongFamily, mismatch.wrongSpace, mismatch.nearest,
}

func (m mismatch) scalarConverted() (reason, hint string) {
	o := m.overloads[0]
	if o.Class != Convert || !isScalar(m.args[0].LaneKind()) {
		return "", ""
	}
	to := o.Result.String()
	if m.args[0].Kind != types.Vector && o.Result.Kind == types.Vector {
		return fmt.Sprintf("%s takes a vector of %d lanes, not a scalar", m.name, o.Result.Len),
			fmt.Sprintf("write (%s)(x) to put a scalar in every lane", to)
	}
	same := types.Vec(o.Result.LaneKind(), m.args[0].Lanes()).String()
	if same == to {
		return "", ""
	}
	return "a conversion keeps the number of lanes", "write " + strings.Replace(m.name, to, same, 1) + "(x)"
}

// counterparts says what to use when a function is given the other family of numbers.
var counterparts = map[string]string{
	"mad": "write a*b+c, or use mad24 or mad_hi", "fma": "write a*b+c, or use mad24 or mad_hi",
	"fabs": "use abs", "fmin": "use min", "fmax": "use max", "fmod": "use the % operator",
	"abs": "use fabs", "abs_diff": "write fabs(a-b)", "mad24": "use mad or fma", "mul24": "write a*b",
}

func (m mismatch) wrongFamily() (reason, hint string) {
	takes := func(family func(types.Kind) bool) bool {
		return slices.ContainsFunc(m.overloads, func(o *Overload) bool { return family(o.Params[0].LaneKind()) })
	}
	if len(m.args) == 0 {
		return "", ""
	}
	k, lanes := m.args[0].LaneKind(), m.args[0].Lanes()
	switch {
	case k.IsInteger() && !takes(types.Kind.IsInteger) && takes(types.Kind.IsFloat):
		reason, hint = m.name+" is for floating point only", "convert the arguments with convert_float"+laneSuffix(lanes)
	case k.IsFloat() && !takes(types.Kind.IsFloat) && takes(types.Kind.IsInteger):
		reason, hint = m.name+" is for integers only", "convert the arguments with convert_int"+laneSuffix(lanes)
	default:
		return "", ""
	}
	if counterpart := counterparts[m.name]; counterpart != "" {
		hint = counterpart
	}
	return reason, hint
}

func (m mismatch) wrongSpace() (reason, hint string) {
	for i, arg := range m.args {
		var spaces []string
		fits := arg.Kind != types.Pointer
		for _, o := range m.overloads {
			if p := o.Params[i]; p.Kind == types.Pointer && !fits {
				fits = pointerRank(arg, p) != unfit
				spaces = append(spaces, p.Elem.Space.String())
			}
		}
		if slices.Sort(spaces); !fits && spaces != nil {
			return fmt.Sprintf("argument %d points to %s memory", i+1, arg.Elem.Space.String()),
				"pass a pointer to " + strings.Join(slices.Compact(spaces), " or ") + " memory"
		}
	}
	return "", ""
}

// nearest offers the overload with the most parameters right, the earlier the better.
func (m mismatch) nearest() (reason, hint string) {
	score := func(o *Overload) (n int) {
		for i, p := range o.Params {
			if rankOf(m.args[i], p) == identical {
				n += 4*maxParams - i
			} else if m.args[i].Lanes() == p.Lanes() {
				n++
			}
		}
		return n
	}
	o := slices.MaxFunc(m.overloads, func(a, b *Overload) int { return score(a) - score(b) })
	return "", "give the arguments the types of one overload, such as " + spellCall(m.name, o.Params)
}

func spellCall(name string, args []*types.Type) string {
	words := make([]string, len(args))
	for i, t := range args {
		words[i] = spell(t)
	}
	return name + "(" + strings.Join(words, ", ") + ")"
}

// spell leaves out typedefs, and all but the first access that an image may have.
func spell(t *types.Type) string {
	if t.Kind == types.Opaque && t.Qual&(t.Qual-1) != 0 {
		return (t.Qual & -t.Qual).String() + " " + t.Name
	}
	return t.Unqualified().String()
}

// String spells the overload as a prototype.
func (o *Overload) String() string { return spell(o.Result) + " " + spellCall(o.Name, o.Params) }
