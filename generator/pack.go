package generator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// MaxPack is the most cases that a Pack takes.
const MaxPack = 32

// A Pack is several cases in one kernel, so that they pay a compiler's fixed
// costs once. The launch gains a third dimension, along which each member has
// work-groups of its own. No work-item runs two members, so barriers, early
// returns and limits on iterations mean what they did, and a pack is defined
// whenever its members are.
type Pack struct {
	Case *corpus.Case
	// Judgement has no Outputs: Split the run's buffers, and judge each member's.
	Judgement corpus.Judgement

	members []*Result
	places  [][]place // of each member's arguments; those that are kept count on from len(packNames)
	missing int       // how many of packNames the pack does without
}

// A place is an offset in one of the pack's arguments.
type place struct{ arg, offset int }

// The pack's own arguments. Each holds those of all members, one after another.
const (
	packGlobal = iota
	packShared // apart from the rest, where no restrict pointer leads
	packConstant
)

var (
	packNames = [...]string{packGlobal: "memory", packShared: "common", packConstant: "tables"}
	packUnit  = types.Vec(types.UInt, 16)
)

// packAlign is the alignment of the largest type.
const packAlign = 128

// maxScalars is how many parameters a pack passes by value. A GPU treats such a
// value apart from one that is loaded, and every device has room for so many.
const maxScalars = 80

// A packer builds a Pack's source and arguments.
type packer struct {
	Pack
	pragmas map[string]bool
	decls   []syntax.Stmt
	arms    []syntax.Stmt
	data    [len(packNames)][]byte
	locals  []syntax.Stmt
	// attrs has the size of a sub-group, if any member asks for one.
	attrs []*syntax.Attr
	// kept are members' parameters that stay parameters, with their arguments.
	kept     []*syntax.TypeName
	keptArgs []corpus.Arg
}

// NewPack joins valid cases that were made with equal Options and a Shape.
func NewPack(members []*Result) (*Pack, error) {
	if err := checkMembers(members); err != nil {
		return nil, err
	}
	first := members[0].Case
	p := &packer{pragmas: map[string]bool{}}
	p.members = members
	p.Case = &corpus.Case{Options: slices.Clone(first.Options), Requires: corpus.Requirements{MinVersion: first.Requires.MinVersion}}
	p.Case.Notes = packNotes(members)
	p.Judgement = corpus.Judgement{Verdict: corpus.OK, WellTyped: true, Portable: true}
	for i, m := range members {
		if err := p.add(i, m); err != nil {
			return nil, fmt.Errorf("packing case %d: %w", i, err)
		}
	}
	p.finish(first.Tests[0].Launch)
	return &p.Pack, nil
}

func checkMembers(members []*Result) error {
	if len(members) == 0 || len(members) > MaxPack {
		return fmt.Errorf("a pack takes 1 to %d cases, not %d", MaxPack, len(members))
	}
	for _, m := range members {
		if !m.Packable() {
			return errors.New("only valid cases that were generated with a Shape can be packed")
		}
		if first := members[0].Case; m.Case.Tests[0].Launch != first.Tests[0].Launch || !slices.Equal(m.Case.Options, first.Options) {
			return errors.New("the cases of a pack must have one launch and the same build options")
		}
	}
	return nil
}

func (p *packer) add(i int, m *Result) error {
	config := &syntax.Config{}
	if err := config.SetOptions(m.Case.Options); err != nil {
		return err
	}
	f, err := syntax.Parse("member.cl", m.Case.Source, config)
	if err != nil {
		return err
	}
	rename(f, "_"+strconv.Itoa(i))
	for _, decl := range f.Decls {
		if pragma, ok := decl.(*syntax.Pragma); ok {
			// One member's FP_CONTRACT OFF only narrows the answers that the others allow.
			p.pragmas[pragma.Text] = true
		} else if k, ok := decl.(*syntax.Func); ok && k.Decl.Name == kernelName {
			if i := slices.IndexFunc(k.Spec.Attrs, func(a *syntax.Attr) bool { return a.Name == subGroupAttribute }); i >= 0 {
				p.attrs = k.Spec.Attrs[i : i+1]
			}
			body := append(p.bind(k, m.Case.Tests[0].Args), p.takeLocals(k.Body.List)...)
			p.arms = append(p.arms, &syntax.Case{Value: num(i), Body: block(body...)}, &syntax.Break{})
		} else {
			p.decls = append(p.decls, decl)
		}
	}
	requires := &p.Case.Requires
	requires.Extensions = slices.Compact(slices.Sorted(slices.Values(append(requires.Extensions, m.Case.Requires.Extensions...))))
	p.Judgement.Portable = p.Judgement.Portable && m.Judgement.Portable
	p.Judgement.Iterations = max(p.Judgement.Iterations, m.Judgement.Iterations)
	return nil
}

// rename gives a suffix to every name that the file declares, but for its kernel's.
func rename(f *syntax.File, suffix string) {
	declared := map[string]bool{}
	var uses []*string
	syntax.Inspect(f, func(n syntax.Node) bool {
		var name *string
		declares := true
		switch n := n.(type) {
		case *syntax.Declarator:
			name = &n.Name
		case *syntax.Enumerator:
			name = &n.Name
		case *syntax.RecordSpec:
			name = &n.Tag
		case *syntax.Labeled:
			name = &n.Label
		case *syntax.Goto:
			name = &n.Label
		case *syntax.Name:
			name, declares = &n.Name, false
		case *syntax.Call:
			name, declares = &n.Name, false
		case *syntax.Member: // no variable is named like a swizzle
			name, declares = &n.Name, false
		case *syntax.Designator:
			name, declares = &n.Field, false
		default:
			return true
		}
		declared[*name] = declared[*name] || declares && *name != "" && *name != kernelName
		uses = append(uses, name)
		return true
	})
	for _, name := range uses {
		if declared[*name] {
			*name += suffix
		}
	}
}

// bind returns declarations that stand for a member's parameters.
func (p *packer) bind(kernel *syntax.Func, args []corpus.Arg) []syntax.Stmt {
	var decls []syntax.Stmt
	var places []place
	for i, param := range kernel.Decl.Derived[0].Params {
		// Two kinds of struct in one buffer would be at odds with the rules on aliasing.
		if scalar := args[i].Kind == corpus.Value && args[i].Type.Lanes == 1; param.Spec.Record != nil || scalar && len(p.kept) < maxScalars {
			places = append(places, place{arg: len(packNames) + len(p.kept)})
			p.kept, p.keptArgs = append(p.kept, param), append(p.keptArgs, args[i])
			continue
		}
		which := when(param.Spec.Space == types.Constant, packConstant, packGlobal)
		if strings.HasPrefix(param.Decl.Name, string(roleShared)) || strings.HasPrefix(param.Decl.Name, string(roleAtomic)) {
			which = packShared
		}
		offset := len(p.data[which])
		p.data[which] = append(append(p.data[which], args[i].Data...), make([]byte, -len(args[i].Data)&(packAlign-1))...)
		places = append(places, place{which, offset})
		if args[i].Kind == corpus.Value {
			spec := *param.Spec
			spec.Space = types.Global
			param.Decl.Init = unary(types.Deref, pointerAt(&spec, packNames[which], offset))
		} else {
			param.Decl.Init = pointerAt(param.Spec, packNames[which], offset)
		}
		decls = append(decls, &syntax.Decl{Spec: param.Spec, Decls: []*syntax.Declarator{param.Decl}})
	}
	p.places = append(p.places, places)
	return decls
}

func pointerAt(to *syntax.Spec, base string, offset int) syntax.Expr {
	pointer := &syntax.TypeName{Spec: to, Decl: &syntax.Declarator{Derived: []*syntax.Derived{{Kind: types.Pointer}}}}
	return &syntax.Cast{To: pointer, X: plus(syntax.Ident(base), offset/packUnit.Size())}
}

// takeLocals removes a member's local variables, which only a kernel's outermost block may declare.
func (p *packer) takeLocals(body []syntax.Stmt) []syntax.Stmt {
	return slices.DeleteFunc(body, func(s syntax.Stmt) bool {
		d, ok := s.(*syntax.Decl)
		if ok = ok && d.Spec.Space == types.Local && d.Decls[0].Init == nil; ok {
			p.locals = append(p.locals, d)
		}
		return ok
	})
}

func (p *packer) finish(launch corpus.Launch) {
	launch.Dims, launch.Global[2] = 3, len(p.members)
	test := corpus.Test{Name: "pack", Kernel: kernelName, Launch: launch}
	var params []*syntax.TypeName
	for i, data := range p.data {
		if len(data) == 0 && i == packConstant {
			p.missing++
			break // its mere presence changes how NVIDIA lays out constants
		}
		if len(data) == 0 { // a buffer cannot be empty
			data = make([]byte, packUnit.Size())
		}
		params = append(params, syntax.TypeNameOf(pointerTo(packUnit, 0, when(i == packConstant, types.Constant, types.Global)), packNames[i]))
		test.Args = append(test.Args, corpus.Arg{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UInt, Lanes: packUnit.Len}, Data: data})
	}
	params, test.Args = append(params, p.kept...), append(test.Args, p.keptArgs...)
	body := block(append(p.locals, &syntax.Switch{Tag: call("get_group_id", num(2)), Body: block(p.arms...)})...)
	kernel := function(types.Of(types.Void), kernelName, params, body)
	kernel.Spec.Storage, kernel.Spec.Attrs = syntax.Kernel, p.attrs
	var decls []syntax.Stmt
	for _, text := range slices.Sorted(maps.Keys(p.pragmas)) {
		decls = append(decls, &syntax.Pragma{Text: text})
	}
	p.Case.Source = syntax.Print(&syntax.File{Decls: append(append(decls, p.decls...), kernel)})
	p.Case.Tests = []corpus.Test{test}
}

// Split turns the buffers that a run of the pack left into those that each
// member's own run would have. Both are indexed by test and then by argument.
func (p *Pack) Split(buffers [][][]byte) ([][][][]byte, error) {
	sameSize := func(buffer []byte, arg corpus.Arg) bool {
		return arg.Kind == corpus.Value || len(buffer) == len(arg.Data)
	}
	if len(buffers) != 1 || !slices.EqualFunc(buffers[0], p.Case.Tests[0].Args, sameSize) {
		return nil, errors.New("these are not the buffers of a run of this pack")
	}
	split := make([][][][]byte, len(p.members))
	for i, m := range p.members {
		args := m.Case.Tests[0].Args
		own := make([][]byte, len(args))
		for j, arg := range args {
			if at := p.places[i][j]; arg.Kind == corpus.Buffer {
				at.arg -= when(at.arg >= len(packNames), p.missing, 0)
				own[j] = buffers[0][at.arg][at.offset:][:len(arg.Data):len(arg.Data)]
			}
		}
		split[i] = [][][]byte{own}
	}
	return split, nil
}
