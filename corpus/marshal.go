package corpus

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Marshal returns the case's file: a new header, which always states -cl-std,
// and the body. What piglit cannot express goes on "# clfuzz:" lines, beside
// the nearest thing that it can. An output's Ranges become a tolerance that covers them.
func (c *Case) Marshal() []byte {
	w := &headerWriter{}
	w.header(c, "")
	w.WriteString(c.Body())
	return w.Bytes()
}

func (w *headerWriter) header(c *Case, sourceFile string) {
	w.WriteString("/*!\n[config]\n")
	w.text("program_source_file", sourceFile)
	w.config(c)
	var shared Test
	if len(c.Tests) > 0 {
		if shared = c.Tests[0]; slices.ContainsFunc(c.Tests, func(t Test) bool { return t.Kernel == "" }) {
			shared.Kernel = ""
		}
		w.text("kernel_name", shared.Kernel)
		w.launch(shared.Launch.normal(), Launch{})
	}
	for _, key := range slices.Sorted(maps.Keys(c.Notes)) {
		w.own(notAName.ReplaceAllString(key, "_"), c.Notes[key])
	}
	for _, t := range c.Tests {
		w.test(t, shared)
	}
	w.WriteString("!*/\n")
}

type headerWriter struct {
	bytes.Buffer
	// files, if not nil, takes the large inputs, by the names under which the header refers to them.
	files map[string][]byte
}

var (
	// unwritable matches what would end a value, or the comment that holds it.
	unwritable = regexp.MustCompile(`[#\x00-\x1f]|\*/|/\*|\\$|\?\?/$`)
	notAName   = regexp.MustCompile(`[^\w.-]`)
	// piglit also refuses / and % in a test's name.
	notInTitle = regexp.MustCompile(`[/%#\\\x00-\x1f]`)
)

func (w *headerWriter) line(key, value string) { fmt.Fprintf(w, "%s: %s\n", key, value) }

// own writes a line that piglit skips.
func (w *headerWriter) own(key, value string) {
	if unwritable.MatchString(value) || strings.HasPrefix(value, `"`) || value != strings.TrimSpace(value) {
		value = strings.ReplaceAll(strconv.Quote(value), "/", `\x2f`)
	}
	fmt.Fprintf(w, "# clfuzz: %s %s\n", key, value)
}

// text writes a key if it has a value.
func (w *headerWriter) text(key, value string) {
	switch {
	case value == "":
	case unwritable.MatchString(value):
		w.own(key, value)
	default:
		w.line(key, value)
	}
}

func (w *headerWriter) flag(key string, set bool) {
	if set {
		w.line(key, "true")
	}
}

func (w *headerWriter) version(key string, version int) {
	if version != 0 {
		w.line(key, strconv.Itoa(version/10))
	}
}

func (w *headerWriter) config(c *Case) {
	options := WithDefaultStd(c.Options)
	if unwritable.MatchString(JoinOptions(options)) {
		w.text("build_options", options[slices.IndexFunc(options, IsStd)])
	}
	w.text("build_options", JoinOptions(options))
	if c.Variant != "" {
		w.own("variant", c.Variant)
	}
	w.version("clc_version_min", c.Requires.MinVersion)
	w.version("clc_version_max", c.Requires.MaxVersion)
	var extensions, features []string
	for _, name := range c.Requires.Extensions {
		if strings.HasPrefix(name, "__opencl_c_") {
			features = append(features, name)
		} else {
			extensions = append(extensions, name)
		}
	}
	w.text("require_device_extensions", strings.Join(extensions, " "))
	w.text("require_device_features", strings.Join(features, " "))
	w.text("platform_regex", c.Requires.Platform)
	w.text("device_regex", c.Requires.Device)
	w.flag("need_image_support", c.Requires.Images)
	w.flag("expect_build_fail", c.ExpectBuildFail && len(c.Tests) == 0)
}

// launch writes l unless the [config] section says the same.
func (w *headerWriter) launch(l, shared Launch) {
	if l == shared {
		return
	}
	spell := func(sizes [3]int) string {
		clear(sizes[l.Dims:])
		return fmt.Sprintf("%d %d %d", sizes[0], sizes[1], sizes[2])
	}
	w.line("dimensions", strconv.Itoa(l.Dims))
	w.line("global_size", spell(l.Global))
	if l.Local == [3]int{} {
		w.line("local_size", "NULL")
	} else {
		w.line("local_size", spell(l.Local))
	}
	if l.Offset != shared.Offset {
		w.line("global_offset", spell(l.Offset))
	}
}

func (w *headerWriter) test(t, shared Test) {
	w.WriteString("[test]\n")
	w.text("name", strings.TrimSpace(notInTitle.ReplaceAllString(t.Name, " ")))
	if t.Kernel != shared.Kernel {
		w.text("kernel_name", t.Kernel)
	}
	w.flag("expect_test_fail", t.ExpectFail)
	w.launch(t.Launch.normal(), shared.Launch.normal())
	for i := range t.Args {
		owner := t.Owner(i)
		piglit, exact := w.input(t.Args[owner])
		if owner != i {
			exact = fmt.Sprintf("alias %d", owner)
		}
		w.argument("arg_in", i, piglit, exact)
	}
	for _, o := range t.Want {
		if o.Arg < len(t.Args) {
			piglit, exact := spellOutput(o, t.Args[o.Arg])
			w.argument("arg_out", o.Arg, piglit, exact)
		}
	}
}

// argument writes what piglit reads and what overrides it. Either may be empty.
func (w *headerWriter) argument(key string, index int, piglit, exact string) {
	if piglit != "" {
		fmt.Fprintf(w, "%s: %d %s\n", key, index, piglit)
	}
	if exact != "" {
		fmt.Fprintf(w, "# clfuzz: %s %d %s\n", key, index, exact)
	}
}

// carriers are the types, by rising size, that stand in for a struct or for local memory.
var carriers = []Type{{UChar, 1}, {UShort, 1}, {UInt, 1}, {ULong, 1}, {ULong, 2}, {ULong, 4}, {ULong, 8}, {ULong, 16}}

// carrier is the smallest carrier that holds size bytes, or else the largest.
func carrier(size int) Type {
	for _, t := range carriers {
		if t.Size() >= size {
			return t
		}
	}
	return carriers[len(carriers)-1]
}

func (w *headerWriter) input(a Arg) (piglit, exact string) {
	if a.Missing() {
		return "", ""
	}
	a.Type = Output{Type: a.Type, Data: a.Data}.regular().Type
	switch {
	case a.Kind == Sampler:
		return "sampler" + spellAttrs(a.Attrs, samplerKeys), ""
	case a.Kind == Null:
		return fmt.Sprintf("buffer %s[%d] NULL", a.Type, max(a.Size/a.Type.Size(), 1)), ""
	case a.Kind == Local && a.Size == a.Type.Size():
		return a.Type.String() + " NULL", ""
	case a.Kind == Local:
		return carrier(a.Size).String() + " NULL", fmt.Sprintf("local %d", a.Size)
	case a.Unset:
		return spellContent(a, []string{"random"}), ""
	case w.files != nil && len(a.Data) > maxSpelt:
		return "", spellContent(a, []string{"file", w.file(a.Data, ".bin")})
	}
	words := a.Type.Format(a.Data)
	exact = spellContent(a, words)
	switch {
	case a.Kind == Value && len(a.Data) != a.Type.Size():
		if a.Type = carrier(len(a.Data)); a.Type.Size() != len(a.Data) {
			return "", exact
		}
	case slices.ContainsFunc(words, hasPayload):
		a.Type.Scalar = carrier(a.Type.Scalar.Size()).Scalar
	default:
		return exact, ""
	}
	return spellContent(a, a.Type.Format(a.Data)), exact
}

func hasPayload(word string) bool { return strings.HasPrefix(word, "nan(") }

func spellOutput(o Output, a Arg) (piglit, exact string) {
	o = o.regular().flatten()
	a.Type, a.Data = o.Type, o.Data
	words := o.Type.Format(o.Data)
	for i, word := range words {
		switch {
		case o.Free != nil && o.Type.Scalar.load(o.Free[o.Type.offset(i):]) != 0:
			words[i] = openWord
		case hasPayload(word):
			words[i] = "nan"
		}
	}
	text := spellContent(a, words) + o.Tolerance.spell(o.Type.Scalar)
	if slices.Contains(words, openWord) {
		return "", text
	}
	return text, ""
}

func (t Tolerance) spell(s Scalar) string {
	switch {
	case t.Amount == 0:
		return ""
	case !s.IsFloat():
		return fmt.Sprintf(" tolerance %.0f", math.Floor(t.Amount))
	case t.ULP:
		return fmt.Sprintf(" tolerance %.0f ulp", math.Ceil(t.Amount))
	}
	return fmt.Sprintf(" tolerance %g", t.Amount)
}

// flatten replaces Ranges with a tolerance, or where none can cover a range, with free bits.
func (o Output) flatten() Output {
	if o.Exact() {
		return o
	}
	free := make([]byte, len(o.Data))
	copy(free, o.Free)
	for at, r := range o.AllRanges() {
		s, bits := r.Scalar, r.Scalar.load(o.Data[at:])
		isNaN := math.IsNaN(s.toFloat(bits))
		switch {
		case s == o.Type.Scalar && isNaN && !(r.Lo <= r.Hi):
		case s != o.Type.Scalar || isNaN || r.NaN || o.Tolerance.Amount > 0 && !o.Tolerance.ULP:
			s.store(free[at:], math.MaxUint64)
		default:
			steps := max(s.distance(bits, s.fromFloat(r.Lo)), s.distance(bits, s.fromFloat(r.Hi)), 1)
			o.Tolerance = Tolerance{max(o.Tolerance.Amount, float64(steps)), true}
		}
	}
	o.Free, o.Ranges, o.Bounds = free, nil, nil
	return o
}

func spellContent(a Arg, words []string) string {
	if a.Kind == Value && len(a.Data) == a.Type.Size() {
		return a.Type.String() + " " + strings.Join(words, " ")
	}
	values := strings.Join(words, " ")
	if n := period(words); n+3 < len(words) && 2*n <= len(words) {
		values = "repeat " + strings.Join(words[:n], " ")
	}
	form := "buffer"
	switch a.Kind {
	case Image:
		return fmt.Sprintf("image %s %s%s", a.Type, values, spellAttrs(a.Attrs, imageKeys))
	case Value:
		form = "struct"
	}
	return fmt.Sprintf("%s %s[%d] %s", form, a.Type, len(a.Data)/a.Type.Size(), values)
}

// period is the length of the shortest prefix that gives words when repeated and cut off.
func period(words []string) int {
	if len(words) == 0 {
		return 0
	}
	// border[i] is the length of the longest proper prefix of words[:i+1] that also ends it.
	border := make([]int32, len(words))
	for i := 1; i < len(words); i++ {
		k := border[i-1]
		for k > 0 && words[i] != words[k] {
			k = border[k-1]
		}
		if words[i] == words[k] {
			k++
		}
		border[i] = k
	}
	return len(words) - int(border[len(words)-1])
}

func spellAttrs(attrs map[string]string, keys []string) string {
	var b strings.Builder
	for _, key := range keys {
		if value, ok := attrs[key]; ok {
			fmt.Fprintf(&b, " %s %s", key, notAName.ReplaceAllString(value, "_"))
		}
	}
	return b.String()
}
