package capture

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func (r *recorder) link(c call) {
	p := r.linked(c)
	_, _, made := r.saveBuild(c, p)
	r.define(c.object(made), p)
}

// linked returns the program that a Link will make; nil if some input has no source.
func (r *recorder) linked(c call) *program {
	var units []*corpus.Case
	var target corpus.Target
	for _, handle := range layer.Words(c.Peek(c.Words[2], 8*c.Words[1])) {
		input := r.program(c.object(handle))
		if input == nil {
			r.omit("A program was linked with a binary or with SPIR-V, which has no source.")
			return nil
		}
		units, target = append(units, input.units...), input.target
	}
	options := splitOptions(c.String(c.Words[0]))
	if len(units) == 0 || slices.Contains(options, "-create-library") {
		return newProgram(units, nil, target)
	}
	whole, err := join(units, target)
	if err != nil {
		r.omit("The sources of a linked program could not be joined in one file: %s", strings.SplitN(err.Error(), "\n", 2)[0])
		return nil
	}
	for _, option := range options {
		if strings.HasPrefix(option, "-cl-") {
			whole.Options = corpus.WithOption(whole.Options, option)
		}
	}
	return newProgram(units, whole, target)
}

// join makes one case of several units. Each is preprocessed by itself. What two of them
// define alike is kept once, and the other names that clash are told apart by macros.
func join(units []*corpus.Case, target corpus.Target) (*corpus.Case, error) {
	if len(units) == 1 {
		return units[0].Clone(), nil
	}
	whole := &corpus.Case{Notes: units[0].Notes}
	files := make([]*syntax.File, len(units))
	declarers := map[string]int{} // how many units declare each name
	for i, unit := range units {
		var err error
		if files[i], err = reference.Parse(unit, target, reference.Options{}); err != nil {
			return nil, err
		}
		for name := range namesDeclared(files[i].Decls...) {
			declarers[name]++
		}
		whole.Options = mergeOptions(whole.Options, unit.Options)
	}
	j := &joiner{declarers: declarers, written: map[string]bool{}, shared: map[string]bool{}}
	for i, file := range files {
		whole.Source += j.unit(i+1, file)
	}
	return whole, nil
}

// mergeOptions adds those of a unit's options that outlast preprocessing. The later language wins.
func mergeOptions(merged, unit []string) []string {
	for _, option := range unit {
		switch {
		case corpus.IsStd(option):
			if corpus.LanguageVersion(unit) > corpus.LanguageVersion(merged) {
				merged = append(slices.DeleteFunc(merged, corpus.IsStd), option)
			}
		case strings.HasPrefix(option, "-cl-"):
			merged = corpus.WithOption(merged, option)
		}
	}
	return merged
}

type joiner struct {
	declarers map[string]int
	written   map[string]bool // the text of the types and inline functions so far
	shared    map[string]bool // and their names
}

func (j *joiner) unit(number int, file *syntax.File) string {
	var body strings.Builder
	own := map[string]bool{} // the names that this unit must not share
	written, shared := map[string]bool{}, map[string]bool{}
	for _, decl := range file.Decls {
		text, spec := strings.TrimSpace(syntax.Print(decl))+"\n", specOf(decl)
		switch {
		case spec == nil:
		case spec.Storage&syntax.Static != 0:
			for name := range namesDeclared(decl) {
				if j.declarers[name] > 1 {
					own[name] = true
				}
			}
		case !isRepeatable(decl, spec):
		case j.written[text] && !mentions(decl, own):
			continue
		default:
			for name := range namesDeclared(decl) {
				if shared[name] = true; j.shared[name] {
					own[name] = true
				}
			}
			written[text] = !mentions(decl, own)
		}
		body.WriteString(text)
	}
	maps.Copy(j.written, written)
	maps.Copy(j.shared, shared)
	var before, after string
	for _, name := range slices.Sorted(maps.Keys(own)) {
		before, after = before+fmt.Sprintf("#define %s %[1]s_unit%d\n", name, number), after+"#undef "+name+"\n"
	}
	return fmt.Sprintf("// unit %d\n%s%s%s\n", number, before, body.String(), after)
}

func specOf(decl syntax.Stmt) *syntax.Spec {
	switch decl := decl.(type) {
	case *syntax.Decl:
		return decl.Spec
	case *syntax.Func:
		return decl.Spec
	}
	return nil
}

// isRepeatable reports whether several units may hold decl, though one file may not hold it twice.
func isRepeatable(decl syntax.Stmt, spec *syntax.Spec) bool {
	if _, isFunc := decl.(*syntax.Func); isFunc {
		return spec.Storage&syntax.Inline != 0
	}
	return spec.Storage&syntax.Typedef != 0 || spec.Record != nil && spec.Record.Defines || spec.Enum != nil && spec.Enum.Defines
}

// namesDeclared is the set of functions, variables, types, tags and enumerators that decls give the file.
func namesDeclared(decls ...syntax.Stmt) map[string]bool {
	names := map[string]bool{}
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *syntax.Func:
			names[decl.Decl.Name] = true
		case *syntax.Decl:
			for _, x := range decl.Decls {
				names[x.Name] = true
			}
			syntax.Inspect(decl.Spec, func(n syntax.Node) bool {
				switch n := n.(type) {
				case *syntax.RecordSpec:
					names[n.Tag] = names[n.Tag] || n.Defines
				case *syntax.EnumSpec:
					names[n.Tag] = names[n.Tag] || n.Defines
				case *syntax.Enumerator:
					names[n.Name] = true
				}
				return true
			})
		}
	}
	maps.DeleteFunc(names, func(name string, declared bool) bool { return name == "" || !declared })
	return names
}

var word = regexp.MustCompile(`\w+`)

func mentions(decl syntax.Stmt, names map[string]bool) bool {
	return len(names) > 0 && slices.ContainsFunc(word.FindAllString(syntax.Print(decl), -1), func(w string) bool { return names[w] })
}
