// Package stage readies a case for a compiler that works in a scratch directory,
// and takes that directory's name out of the compiler's log again.
package stage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A Stage is a case as one compiler is to be given it.
type Stage struct {
	Source  string
	Options []string
	// Includes are the directories to search for headers, in order.
	Includes []string

	scratch string
	name    string
	links   []string // pairs of a link in scratch and the directory that it stands for
}

// New stages c for a device. Drivers differ in how they split and unquote their
// options, so directories go in through plainly named links, and a macro that
// cannot go as an option is defined ahead of the source.
func New(c *corpus.Case, info drivers.Info, scratch string) (*Stage, error) {
	s := &Stage{Source: c.Source, scratch: scratch, name: cmp.Or(c.Path, "case.cl")}
	var dirs []string
	var macros []macro
	for i := 0; i < len(c.Options); i++ {
		option := c.Options[i]
		flag, value := option[:min(2, len(option))], option[min(2, len(option)):]
		if flag != "-I" && flag != "-D" && flag != "-U" {
			s.Options = append(s.Options, option)
			continue
		}
		if value == "" && i+1 < len(c.Options) {
			i++
			value = c.Options[i]
		}
		if flag == "-I" {
			dirs = append(dirs, value)
		} else {
			macros = append(macros, macro{flag, value})
		}
	}
	if !slices.ContainsFunc(s.Options, corpus.IsStd) {
		s.Options = slices.Insert(s.Options, 0, defaultLanguage(info.Target)...)
	}
	if strings.Contains(c.Source, "include") {
		if err := s.include(filepath.Dir(c.Path), dirs); err != nil {
			return nil, fmt.Errorf("linking to the directories of headers: %w", err)
		}
	}
	if !info.TakesOptions() {
		s.anchorIncludes()
	}
	s.define(macros, info.TakesOptions())
	return s, nil
}

// defaultLanguage asks for the highest 1.x. There is no option for 1.0.
func defaultLanguage(t corpus.Target) []string {
	switch {
	case slices.Contains(t.Versions, 120):
		return []string{"-cl-std=CL1.2"}
	case slices.Contains(t.Versions, 110):
		return []string{"-cl-std=CL1.1"}
	}
	return nil
}

var (
	quotedInclude = regexp.MustCompile(`(?m)^([ \t]*#[ \t]*include[ \t]*")([^"\n]+)"`)
	plainWord     = regexp.MustCompile(`^[\w=.,:/+@%-]*$`)
)

// Plain reports whether a word means the same to a shell and to every driver.
func Plain(word string) bool { return plainWord.MatchString(word) }

// include searches the case's directory, those of -I, and the working directory.
// A relative -I may start from the last or the first of these.
func (s *Stage) include(home string, dirs []string) error {
	search := []string{home}
	for _, dir := range dirs {
		search = append(search, dir)
		if !filepath.IsAbs(dir) {
			search = append(search, filepath.Join(home, dir))
		}
	}
	var seen []string
	for _, dir := range append(search, ".") {
		target, err := filepath.Abs(dir)
		if _, missing := os.Stat(target); err != nil || missing != nil || slices.Contains(seen, target) {
			continue
		}
		seen = append(seen, target)
		link := filepath.Join(s.scratch, fmt.Sprintf("include%d.d", len(seen)))
		os.Remove(link) // an earlier case's
		if err := os.Symlink(target, link); err != nil {
			return err
		}
		s.Includes = append(s.Includes, link)
		s.Options = append(s.Options, "-I", link)
		s.links = append(s.links, link+"/", strings.TrimPrefix(filepath.Clean(dir)+"/", "./"))
	}
	return nil
}

// anchorIncludes spells out where each quoted header is.
func (s *Stage) anchorIncludes() {
	s.Source = quotedInclude.ReplaceAllStringFunc(s.Source, func(directive string) string {
		m := quotedInclude.FindStringSubmatch(directive)
		for _, dir := range s.Includes {
			if _, err := os.Stat(dir + "/" + m[2]); err == nil {
				return m[1] + dir + "/" + m[2] + `"`
			}
		}
		return directive
	})
}

// A macro is a -D or -U option.
type macro struct{ flag, text string }

func (m macro) directive() string {
	text, _, _ := strings.Cut(m.text, "\n")
	if m.flag == "-U" {
		return "#undef " + text + "\n"
	}
	name, body, ok := strings.Cut(text, "=")
	if !ok {
		body = "1"
	}
	return "#define " + name + " " + body + "\n"
}

// define passes all the macros in one way, since their order matters.
func (s *Stage) define(macros []macro, takesOptions bool) {
	if len(macros) == 0 {
		return
	}
	// OpenCL has no -U.
	if takesOptions && !slices.ContainsFunc(macros, func(m macro) bool { return m.flag == "-U" || !Plain(m.text) }) {
		for _, m := range macros {
			s.Options = append(s.Options, m.flag+m.text)
		}
		return
	}
	var b strings.Builder
	for _, m := range macros {
		b.WriteString(m.directive())
	}
	s.Source = b.String() + "#line 1\n" + s.Source
}

var scratchSource = regexp.MustCompile(`^[\w/.-]*\.cl\b`)

// Clean gives the files in a log the names by which the user knows them.
func (s *Stage) Clean(log string) string {
	if len(s.links) > 0 {
		log = strings.NewReplacer(s.links...).Replace(log)
	}
	parts := strings.Split(log, s.scratch+"/")
	for i := 1; i < len(parts); i++ {
		parts[i] = scratchSource.ReplaceAllLiteralString(parts[i], s.name)
	}
	return strings.Join(parts, "")
}
