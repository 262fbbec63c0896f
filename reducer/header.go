package reducer

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// trimHeader drops what the header said of the input and no longer holds: the
// names of the tests, and the requirements that the reference sees no need for.
func trimHeader(d *draft) {
	for i := range d.c.Tests {
		d.c.Tests[i].Name = ""
	}
	needs := &d.c.Requires
	if needs.MinVersion = min(needs.MinVersion, corpus.LanguageVersion(d.c.Options)); needs.MinVersion <= defaultVersion {
		needs.MinVersion = 0
	}
	if !d.base.program.Portable {
		return
	}
	buildsFor := func(t corpus.Target) bool { return reference.Load(d.c, t, reference.Options{}).Portable }
	needs.Extensions = slices.DeleteFunc(slices.Clone(needs.Extensions), func(name string) bool {
		lacking := d.r.Target
		feature := "__opencl_c_" + strings.TrimPrefix(name, "cl_khr_")
		lacking.Extensions = slices.DeleteFunc(slices.Clone(lacking.Extensions), func(has string) bool { return has == name || has == feature })
		return !strings.Contains(d.c.Source, name) && buildsFor(lacking)
	})
	needs.Images = needs.Images && (strings.Contains(d.c.Source, "image") || strings.Contains(d.c.Source, "sampler_t"))
}

var defaultVersion = corpus.LanguageVersion(nil)

// optionGroups splits build options so that one with a separate value stays with it.
func optionGroups(options []string) [][]string {
	var groups [][]string
	for i, o := range options {
		if i > 0 && (!strings.HasPrefix(o, "-") || slices.Contains([]string{"-Xclang", "-mllvm"}, options[i-1])) {
			groups[len(groups)-1] = append(groups[len(groups)-1], o)
		} else {
			groups = append(groups, []string{o})
		}
	}
	return groups
}

// withoutOptions drops the options for which drop is true, unless they must stay.
func (r *reduction) withoutOptions(options []string, drop func(group []string) bool) []string {
	return slices.Concat(slices.DeleteFunc(optionGroups(options), func(group []string) bool {
		return drop(group) && !corpus.IsStd(group[0]) && !slices.Contains(r.KeepOptions, group[0])
	})...)
}

// isForPreprocessor reports whether an option has done its work once the text is preprocessed.
func isForPreprocessor(group []string) bool {
	return strings.HasPrefix(group[0], "-D") || strings.HasPrefix(group[0], "-U") || strings.HasPrefix(group[0], "-I")
}

// optionEdits drop build options, and go back to the default version of the language.
func optionEdits(r *reduction, v *version) []edit {
	var edits []edit
	for _, group := range optionGroups(v.c.Options) {
		same := func(other []string) bool { return slices.Equal(group, other) }
		e := edit{variant: int(crc32.ChecksumIEEE([]byte(strings.Join(group, " "))))}
		e.apply = func(d *draft) { d.c.Options = r.withoutOptions(d.c.Options, same) }
		if corpus.IsStd(group[0]) {
			e.apply = func(d *draft) { d.c.Options = corpus.WithDefaultStd(corpus.WithoutOption(d.c.Options, group[0])) }
		}
		if !slices.Contains(r.KeepOptions, group[0]) && group[0] != corpus.DefaultStd {
			edits = append(edits, e)
		}
	}
	return edits
}
