package corpus

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxData bounds the memory that one header can ask for.
const maxData = 256 << 20

// An entry is one key of a header with its value, or with section set, a section's title.
type entry struct {
	line       int
	key, value string
	section    bool
	// own is set for a "# clfuzz:" line, which overrides piglit's line for the same thing.
	own bool
}

// A headerParser fills a Case from entries.
type headerParser struct {
	c          *Case
	dir        string // where data files are
	fromFiles  int    // the bytes read from them
	sourceFile string
	defaults   Test
	// test is the section being read: nil before [config], then defaults, then each test.
	test      *Test
	testLine  int
	inputs    map[int]given[Arg]
	outputs   map[int]given[argument]
	aliases   map[int]given[int]
	overrides map[string]bool
	budget    int
}

// given is a value with the entry that it came from.
type given[T any] struct {
	value T
	from  entry
}

// A lineError is an error in one line of a header.
type lineError struct {
	line int
	err  error
}

func parseHeader(c *Case, text string, line int, dir string) (*Case, string, error) {
	p := &headerParser{c: c, dir: dir, budget: maxData, overrides: map[string]bool{}, testLine: line}
	p.defaults.Launch = Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}
	if e := p.parse(text, line); e != nil {
		return nil, "", fmt.Errorf("%s:%d: %w", displayName(c.Path), e.line, e.err)
	}
	p.implyStd()
	return c, p.sourceFile, nil
}

func (p *headerParser) parse(text string, line int) *lineError {
	for ; text != ""; line++ {
		e := entry{line: line}
		var logical string
		logical, text, line = nextLine(text, line)
		if err := e.read(logical); err != nil {
			return &lineError{e.line, err}
		}
		if e.section {
			if err := p.endTest(); err != nil {
				return err
			}
		}
		if err := p.apply(e); err != nil {
			return &lineError{e.line, err}
		}
	}
	if p.test == nil {
		return &lineError{p.testLine, errors.New("the header has no [config] section")}
	}
	return p.endTest()
}

var ownLine = regexp.MustCompile(`^#[ \t]*clfuzz:`)

// nextLine cuts one line from text, without comments and with its continuations.
func nextLine(text string, line int) (logical, rest string, last int) {
	var joined strings.Builder
	for first := true; ; first = false {
		var raw string
		raw, text, _ = strings.Cut(text, "\n")
		if raw = strings.TrimSpace(raw); first && ownLine.MatchString(raw) {
			return raw, text, line
		}
		raw, _, _ = strings.Cut(raw, "#")
		part, more := strings.CutSuffix(strings.TrimSpace(raw), `\`)
		joined.WriteString(part)
		if !more || text == "" {
			return strings.TrimSpace(joined.String()), text, line
		}
		joined.WriteByte(' ')
		line++
	}
}

func (e *entry) read(line string) error {
	switch {
	case line == "":
	case line[0] == '#':
		_, line, _ = strings.Cut(line, ":")
		key, value := cutWord(line)
		e.own, e.key, e.value = true, strings.TrimSuffix(key, ":"), value
		if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			e.value = unquoted
		}
	case line[0] == '[' && line[len(line)-1] == ']':
		e.section, e.key = true, strings.ToLower(strings.TrimSpace(line[1:len(line)-1]))
	default:
		key, value, ok := strings.Cut(line, ":")
		e.key, e.value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		if !ok || e.key == "" {
			return fmt.Errorf("%.40q is neither a section nor a key with a value; a comment starts with #", line)
		}
	}
	return nil
}

func cutWord(s string) (word, rest string) {
	s = strings.TrimSpace(s)
	if end := strings.IndexAny(s, " \t"); end >= 0 {
		return s[:end], strings.TrimSpace(s[end:])
	}
	return s, ""
}

// overridable are the keys that mean the same on a "# clfuzz:" line. Any other key there is a note.
var overridable = []string{"arg_in", "arg_out", "build_options", "platform_regex", "device_regex"}

func (p *headerParser) apply(e entry) error {
	switch {
	case e.section:
		return p.beginSection(e)
	case e.key == "", e.own && notAName.MatchString(e.key): // blank, or only a comment
		return nil
	case e.own && e.key == "variant":
		p.c.Variant = e.value
		return nil
	case e.own && !slices.Contains(overridable, e.key):
		if p.c.Notes == nil {
			p.c.Notes = map[string]string{}
		}
		p.c.Notes[e.key] = e.value
		return nil
	case p.test == nil:
		return fmt.Errorf("%.40s stands before [config]", e.key)
	}
	if err := p.set(e); err != nil {
		return fmt.Errorf("%.40s: %w", e.key, err)
	}
	return nil
}

func (p *headerParser) set(e entry) error {
	inConfig := p.test == &p.defaults
	isArg := e.key == "arg_in" || e.key == "arg_out"
	switch {
	case testKeys[e.key] != nil:
		return testKeys[e.key](p.test, e.value)
	case isArg && inConfig:
		return errors.New("belongs in a [test] section")
	case isArg:
		return p.addArgument(e)
	case configKeys[e.key] == nil:
		known := slices.Concat(slices.Collect(maps.Keys(testKeys)), slices.Collect(maps.Keys(configKeys)), overridable[:2])
		return fmt.Errorf("unknown key; the keys are %s", strings.Join(slices.Sorted(slices.Values(known)), ", "))
	case !inConfig:
		return errors.New("belongs in the [config] section")
	case p.overrides[e.key] && !e.own:
		return nil
	}
	p.overrides[e.key] = e.own
	return configKeys[e.key](p, e.value)
}

func (p *headerParser) beginSection(e entry) error {
	switch {
	case e.key != "config" && e.key != "test":
		return fmt.Errorf("unknown section [%.40s]; there are [config] and [test]", e.key)
	case (e.key == "config") != (p.test == nil):
		return errors.New("there must be one [config] section, before any [test]")
	case e.key == "config":
		p.test = &p.defaults
		return nil
	case p.c.ExpectBuildFail:
		return errors.New("a case with expect_build_fail can have no [test]")
	}
	test := p.defaults
	test.Name = ""
	p.test, p.testLine = &test, e.line
	p.inputs, p.outputs, p.aliases = map[int]given[Arg]{}, map[int]given[argument]{}, map[int]given[int]{}
	return nil
}

func (p *headerParser) endTest() *lineError {
	t := p.test
	if t == nil || t == &p.defaults {
		return nil
	}
	if err := p.endArguments(); err != nil {
		return err
	}
	t.Launch = t.Launch.normal()
	if l := t.Launch; slices.Contains(l.Global[:], 0) || l.Local != [3]int{} && slices.Contains(l.Local[:], 0) {
		return &lineError{p.testLine, fmt.Errorf("the test has %d dimensions, but a size of 0 in one of them", l.Dims)}
	}
	p.c.Tests = append(p.c.Tests, *t)
	return nil
}

// normal gives the unused dimensions their conventional values.
func (l Launch) normal() Launch {
	l.Dims = min(max(l.Dims, 1), 3)
	unused := min(slices.Max(l.Local[:l.Dims]), 1)
	for d := l.Dims; d < 3; d++ {
		l.Global[d], l.Local[d], l.Offset[d] = 1, unused, 0
	}
	return l
}

// implyStd states a language version if the header's bounds rule out the default one.
func (p *headerParser) implyStd() {
	c := p.c
	switch r := c.Requires; {
	case slices.ContainsFunc(c.Options, IsStd):
	case r.MinVersion > 120:
		c.Options = append(c.Options, stdPrefix+"CL"+versionName(r.MinVersion))
	case r.MaxVersion != 0 && r.MaxVersion < 120:
		c.Options = append(c.Options, stdPrefix+"CL1.1") // -cl-std cannot name 1.0
	}
}

// testKeys may stand in either section.
var testKeys = map[string]func(t *Test, value string) error{
	"name":             func(t *Test, v string) error { t.Name = v; return nil },
	"kernel_name":      setKernel,
	"expect_test_fail": func(t *Test, v string) error { return parseBool(&t.ExpectFail, v) },
	"dimensions":       func(t *Test, v string) error { return parseNumber(&t.Launch.Dims, v, 1, 3) },
	"global_size":      func(t *Test, v string) error { return parseSizes(&t.Launch.Global, v) },
	"local_size":       func(t *Test, v string) error { return parseSizes(&t.Launch.Local, v) },
	"global_offset":    func(t *Test, v string) error { return parseSizes(&t.Launch.Offset, v) },
}

var configKeys = map[string]func(p *headerParser, value string) error{
	"build_options":               func(p *headerParser, v string) (err error) { p.c.Options, err = SplitOptions(v); return err },
	"clc_version_min":             func(p *headerParser, v string) error { return parseVersion(&p.c.Requires.MinVersion, v) },
	"clc_version_max":             func(p *headerParser, v string) error { return parseVersion(&p.c.Requires.MaxVersion, v) },
	"platform_regex":              func(p *headerParser, v string) error { return parsePattern(&p.c.Requires.Platform, v) },
	"device_regex":                func(p *headerParser, v string) error { return parsePattern(&p.c.Requires.Device, v) },
	"require_platform_extensions": addExtensions,
	"require_device_extensions":   addExtensions,
	"require_device_features":     addExtensions,
	"need_image_support":          func(p *headerParser, v string) error { return parseBool(&p.c.Requires.Images, v) },
	"expect_build_fail":           func(p *headerParser, v string) error { return parseBool(&p.c.ExpectBuildFail, v) },
	"program_source_file":         func(p *headerParser, v string) error { p.sourceFile = v; return nil },
	"program_binary_file":         func(*headerParser, string) error { return errors.New("a case needs source, not a binary") },
}

func isNull(word string) bool { return word == "NULL" || word == "null" }

func setKernel(t *Test, name string) error {
	if strings.Contains(name, " ") || unwritable.MatchString(name) {
		return fmt.Errorf("%.40q is not one name", name)
	}
	if t.Kernel = name; isNull(name) {
		t.Kernel = ""
	}
	return nil
}

func addExtensions(p *headerParser, names string) error {
	for name := range strings.FieldsSeq(names) {
		if notAName.MatchString(name) {
			return fmt.Errorf("%.40q is not an extension's name", name)
		}
		p.c.Requires.Extensions = append(p.c.Requires.Extensions, name)
	}
	return nil
}

func parseBool(b *bool, word string) (err error) {
	if *b, err = strconv.ParseBool(word); err != nil {
		return fmt.Errorf("%.40q is neither true nor false", word)
	}
	return nil
}

func parseNumber(n *int, word string, lo, hi int) error {
	v, err := strconv.ParseInt(word, 0, 0)
	if *n = int(v); err != nil || *n < lo || *n > hi {
		return fmt.Errorf("%.40q is not a number from %d to %d", word, lo, hi)
	}
	return nil
}

func parseVersion(version *int, word string) error {
	err := parseNumber(version, word, 0, 99)
	*version *= 10
	return err
}

func parsePattern(pattern *string, text string) error {
	*pattern = text
	_, err := regexp.Compile(text)
	return err
}

const maxSize = 1 << 40

func parseSizes(sizes *[3]int, text string) error {
	*sizes = [3]int{}
	if isNull(text) {
		return nil
	}
	words := strings.Fields(text)
	if len(words) == 0 || len(words) > 3 {
		return fmt.Errorf("expected up to three numbers, found %d", len(words))
	}
	for d, word := range words {
		if err := parseNumber(&sizes[d], word, 0, maxSize); err != nil {
			return err
		}
	}
	return nil
}
