package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A bearer is a set of the things that an attribute may stand on.
type bearer uint8

const (
	onVariable bearer = 1 << iota
	onField
	onRecord
	onTypedef
	onType
	onFunction
	onKernel
	onLoop
)

// standardAttrs gives the places at which the specification allows each attribute.
var standardAttrs = map[string]bearer{
	"aligned": onVariable | onField | onRecord | onTypedef, "packed": onField | onRecord,
	"reqd_work_group_size": onKernel, "work_group_size_hint": onKernel, "vec_type_hint": onKernel,
	"opencl_unroll_hint": onLoop,
}

// hintAttrs are hints on a function, which the specification lets a compiler ignore, but not refuse.
var hintAttrs = map[string]bool{"noinline": true, "always_inline": true}

// meaningfulAttrs change a program's types or meaning in ways that we do not model.
var meaningfulAttrs = map[string]bool{
	"mode": true, "vector_size": true, "address_space": true, "cleanup": true, "alias": true,
	"transparent_union": true, "matrix_type": true, "may_alias": true, "opencl_global": true, "opencl_local": true,
	"opencl_constant": true, "opencl_private": true, "opencl_generic": true, "ext_vector_type": true,
}

// A layout is what attributes ask of a type or an object.
type layout struct {
	align  int
	packed bool
	lanes  int
}

func (c *checker) attributes(s *syntax.Spec, d *syntax.Declarator, on bearer) (l layout) {
	c.attributeList(s.Attrs, on, &l)
	c.attributeList(d.Attrs, on, &l)
	return l
}

func (c *checker) attributeList(list []*syntax.Attr, on bearer, l *layout) {
	for _, a := range list {
		places := standardAttrs[a.Name]
		switch {
		case a.Name == "ext_vector_type" && on == onTypedef:
			c.extension(a, "the attribute 'ext_vector_type' is an extension")
			l.lanes = int(c.positiveArgs(a, 1)[0])
		case a.Name == "intel_reqd_sub_group_size" && on == onKernel:
			c.extension(a, "the attribute 'intel_reqd_sub_group_size' is an extension")
			c.positiveArgs(a, 1)
		case meaningfulAttrs[a.Name]:
			c.unsupported(a, "the attribute '%s'", a.Name)
		case hintAttrs[a.Name] && on&(onFunction|onKernel) != 0 && len(a.Args) == 0:
		case places == 0:
			c.extension(a, "not every compiler knows the attribute '"+a.Name+"'")
		case places == onKernel && on != onKernel:
			c.refuse(a, "only a kernel can have the attribute '%s'", a.Name)
		case places&on == 0:
			c.warn(a, "the attribute '%s' has no effect here", a.Name)
		default:
			c.standardAttribute(a, l)
		}
	}
}

const (
	// defaultAlign is what Clang gives for "aligned" without a number.
	defaultAlign = 16
	maxAlign     = 1 << 28
)

func (c *checker) standardAttribute(a *syntax.Attr, l *layout) {
	switch {
	case a.Name == "packed":
		c.positiveArgs(a, 0)
		l.packed = true
	case a.Name == "aligned" && len(a.Args) == 0:
		c.unmodelled(a, "the alignment that 'aligned' gives without a number differs between devices")
		l.align = max(l.align, defaultAlign)
	case a.Name == "aligned":
		n := c.positiveArgs(a, 1)[0]
		if n&(n-1) != 0 || n > maxAlign {
			c.refuse(a, "an alignment must be a power of two, and at most %d", maxAlign)
		}
		l.align = max(l.align, int(n))
	case a.Name == "vec_type_hint":
		if len(a.Args) != 1 || !c.isNumericType(a.Args[0]) {
			c.refuse(a, "the attribute 'vec_type_hint' takes one scalar or vector type")
		}
	case a.Name == "opencl_unroll_hint":
		c.positiveArgs(a, min(len(a.Args), 1))
		if c.version < 200 {
			c.extension(a, "the attribute 'opencl_unroll_hint' is standard only from OpenCL C 2.0")
		}
	default:
		c.positiveArgs(a, 3)
	}
}

func (c *checker) isNumericType(n syntax.Node) bool {
	name, ok := n.(*syntax.TypeName)
	return ok && c.typeName(name).IsNumeric() && name.Decl.Type.Kind != types.Bool
}

func (c *checker) positiveArgs(a *syntax.Attr, count int) []int64 {
	if len(a.Args) != count {
		c.refuse(a, "wrong number of arguments: the attribute '%s' takes %d", a.Name, count)
	}
	values := make([]int64, count)
	for i, arg := range a.Args {
		if x, ok := arg.(syntax.Expr); ok {
			values[i] = c.requireInteger(x, "an attribute's argument")
		}
		if values[i] <= 0 || values[i]>>32 != 0 {
			c.refuse(arg, "the attribute '%s' takes positive numbers of at most 32 bits", a.Name)
		}
	}
	return values
}

// pragma takes note of one; first says that no statement comes before it in its block.
func (c *checker) pragma(p *syntax.Pragma, first bool) {
	words := strings.Fields(strings.ReplaceAll(p.Text, ":", " : "))
	word := func(i int) string { return strings.Join(words[min(i, len(words)):min(i+1, len(words))], "") }
	if !portablePragma.MatchString(p.Text) {
		c.extension(p, "compilers differ on this #pragma")
	}
	switch {
	case word(0) == "pack":
		c.unmodelled(p, "#pragma pack is not modelled")
	case word(0) == "OPENCL" && word(1) == "SELECT_ROUNDING_MODE":
		c.unmodelled(p, "#pragma OPENCL SELECT_ROUNDING_MODE changes results, and is not modelled")
	case word(0) == "OPENCL" && word(1) == "FP_CONTRACT" && !first:
		c.refuse(p, "this #pragma must stand outside functions or at the start of a block")
	case word(0) == "OPENCL" && word(1) == "FP_CONTRACT" && len(words) > 3:
		c.refuse(p, "extra tokens follow the #pragma")
	case word(0) == "OPENCL" && word(1) == "EXTENSION":
		on := word(3) == ":" && word(4) == "enable"
		if word(2) == "all" {
			clear(c.enabled)
		}
		if c.enabled[word(2)] = on && c.config.Has(word(2)); on && !c.enabled[word(2)] {
			c.extension(p, "the device lacks "+word(2))
		}
	}
}

func (c *checker) enabledAtomics() bool {
	return slices.ContainsFunc(c.config.Extensions, func(name string) bool {
		return strings.HasSuffix(name, "_atomics") && c.enabled[name]
	})
}

func (c *checker) loopHints(hints []syntax.Node) {
	for _, h := range hints {
		if a, ok := h.(*syntax.Attr); ok {
			c.attributeList([]*syntax.Attr{a}, onLoop, &layout{})
		} else if len(hints) > 1 || !portableUnroll.MatchString(h.(*syntax.Pragma).Text) {
			c.extension(h, "compilers differ on this #pragma")
		}
	}
}

var portablePragma = regexp.MustCompile(`^OPENCL (FP_CONTRACT (ON|OFF|DEFAULT)|EXTENSION \w+ ?: ?(en|dis)able)$`)

var portableUnroll = regexp.MustCompile(`^(nounroll|unroll( [1-9]\d{0,5}| \( [1-9]\d{0,5} \))?)$`)
