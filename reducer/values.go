package reducer

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// replaceable reports whether a value could stand for x and be simpler.
func (t *tree) replaceable(x syntax.Expr) bool {
	up := t.parent(x)
	if loop, ok := up.(*syntax.For); ok && loop.Post == x || is[*syntax.ExprStmt](up) {
		return false
	}
	return t.isNumber(x) && (!is[*syntax.Literal](x) && t.size(x) > maxFolded && !t.hasFlag(x) || !t.isConstant(x))
}

// constantEdits put constants in the place of expressions: the value that the reference saw, if any.
func constantEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for x := range each[syntax.Expr](t.nodes) {
		if t.replaceable(x) {
			edits = append(edits, t.edit(x, 0, func(d *draft) { d.put(x, constant(typeOf(x), t.valueOf(x), t.parent(x))) }))
		}
	}
	return edits
}

// argumentEdits put new parameters of the kernel in the place of expressions, and pass the
// value that the reference saw. Unlike a constant, that gives the optimiser nothing to fold.
func argumentEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for fn := range t.kernels() {
		if !t.typed() || !t.isEntry(fn) {
			continue
		}
		for x := range each[syntax.Expr](t.within(fn.Body)) {
			sym := symbolUsed(x)
			if t.replaceable(x) && canPass(typeOf(x)) && (sym == nil || sym.Kind != syntax.ParamSymbol) && t.isSteady(x) {
				edits = append(edits, t.edit(x, 0, func(d *draft) { t.makeArgument(d, fn, x) }))
			}
		}
	}
	return edits
}

// isSteady reports whether x could keep one value for the whole run: it decides no loop.
func (t *tree) isSteady(x syntax.Expr) bool { return !isLoop(t.parent(x)) }

// maxArgumentBytes keeps a kernel's arguments well within the 1024 bytes that every device takes.
const maxArgumentBytes = 512

func (t *tree) makeArgument(d *draft, fn *syntax.Func, x syntax.Expr) {
	typ, value := plain(typeOf(x)), t.valueOf(x)
	if len(value) != typ.Lanes() {
		value = one(typ)
	}
	arg := corpus.Arg{Kind: corpus.Value, Type: argType(typ), Data: encode(typ, value)}
	same := fmt.Sprintf("%s %s %x %s", fn.Decl.Name, typ, arg.Data, syntax.Print(x))
	if d.newParams[same] == "" {
		if argumentBytes(twin(d, fn))+typ.Size() > maxArgumentBytes {
			return
		}
		d.newParams[same] = d.addParam(fn, typ, arg)
	}
	d.put(x, syntax.Ident(d.newParams[same]))
}

func argumentBytes(fn *syntax.Func) int {
	sum := 0
	for _, p := range paramsOf(fn) {
		size := 8
		if t := types.Lookup(p.Spec.Name); t != nil && len(p.Decl.Derived) == 0 {
			size = max(size, t.Size())
		}
		sum += size
	}
	return sum
}

// addParam gives a kernel one more parameter, and returns its name.
func (d *draft) addParam(fn *syntax.Func, t *types.Type, arg corpus.Arg) string {
	name := d.freshName("in")
	list := twin(d, fn).Decl.Derived[0]
	list.Params = append(list.Params, syntax.TypeNameOf(t, name))
	for _, x := range d.base.prototypes(fn) {
		d.remove(x)
	}
	for i := range d.c.Tests {
		if test := &d.c.Tests[i]; test.Kernel == fn.Decl.Name {
			test.Args = append(test.Args, arg)
		}
	}
	return name
}

// freshName returns a name that the program does not use yet.
func (d *draft) freshName(stem string) string {
	if d.names == nil {
		d.names = namesIn(d.file)
	}
	name := stem
	for n := 2; d.names[name]; n++ {
		name = stem + strconv.Itoa(n)
	}
	d.names[name] = true
	return name
}

// The variants of literalEdits.
const (
	toZero = iota
	toOne
	toTwo
	toPlain
)

// literalEdits make constants small, or at least plain.
func literalEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for l := range each[*syntax.Literal](t.nodes) {
		for variant, text := range t.simpler(l) {
			if text != "" && literalCost(text) < literalCost(l.Text) {
				edits = append(edits, t.touch(l, variant, func(d *draft) { d.put(l, &syntax.Literal{Kind: l.Kind, Text: text}) }))
			}
		}
	}
	return edits
}

// simpler lists other spellings and values for l, by variant.
func (t *tree) simpler(l *syntax.Literal) (texts [toPlain + 1]string) {
	suffix := ""
	switch up := t.parent(l); {
	case l.Kind == syntax.StringLit:
		texts[toZero] = `""`
		return texts
	case l.Kind == syntax.FloatLit && typeOf(l).Kind == types.Double:
		suffix = ".0"
	case l.Kind == syntax.FloatLit:
		suffix = ".0f"
	case l.Kind != syntax.IntLit || isFlag(l):
		return texts
	case is[*syntax.Derived](up):
		texts[toOne], texts[toTwo] = "1", "2"
		return texts
	case !converts(up) && !takesIntegers(up):
		suffix = integerSuffix[typeOf(l).Kind]
	}
	texts[toZero], texts[toOne] = "0"+suffix, "1"+suffix
	if l.Kind == syntax.IntLit && l.Info().Type != nil && !isNamed(l) {
		texts[toPlain] = plainSpelling(l, suffix)
	}
	return texts
}

var integerSuffix = map[types.Kind]string{types.UInt: "u", types.Long: "L", types.ULong: "UL"}

func plainSpelling(l *syntax.Literal, suffix string) string {
	if l.Bits > math.MaxUint16 {
		return "0x" + strconv.FormatUint(l.Bits, 16) + suffix
	}
	return strconv.FormatUint(l.Bits, 10) + suffix
}

// isNamed reports whether l is a standard constant, such as INT_MAX.
func isNamed(l *syntax.Literal) bool { return syntax.Predefined(l.Text) != nil }

// isFlag reports whether l is a standard constant that no number should stand for.
func isFlag(l *syntax.Literal) bool {
	return isNamed(l) && !slices.Contains([]string{"_MIN", "_MAX"}, l.Text[max(len(l.Text)-4, 0):])
}

func (t *tree) hasFlag(x syntax.Expr) bool {
	return slices.ContainsFunc(t.within(x), func(n syntax.Node) bool { l, ok := n.(*syntax.Literal); return ok && isFlag(l) })
}

func literalCost(text string) int {
	if text[0] == '0' && (len(text) == 1 || text[1] != 'x' && text[1] != 'X') {
		return 3 * (len(text) - 1)
	}
	return 3*(len(text)-1) + min(int(text[0]-'0'), 2)
}
