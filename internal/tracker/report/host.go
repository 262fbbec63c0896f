package report

import (
	_ "embed"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/clfuzz/clfuzz/corpus"
)

//go:embed host.c.tmpl
var hostText string

var hostTemplate = template.Must(template.New("host").Parse(hostText))

// hostData fills the template. Its strings are C already.
type hostData struct {
	// Source is empty if the program is to read it from a file, into Room bytes.
	Source                    []string
	Room                      int
	Platform, Device, Options string
	// Output is the file to load in place of a source.
	Output                   string
	Launches                 [][]string
	Checks, Half, MustReject bool
}

// HostProgram returns a C program that shows the bug on a runtime. It exits 0
// on a pass, 1 on a wrong result or an error, and 2 if the device is not there.
// For an offline compiler it runs that compiler's output. It is empty if there is nothing to run, or no case.
func (b *Report) HostProgram() string {
	if b.Case == nil || !b.launched() {
		return ""
	}
	return b.hostProgram(true)
}

func (b *Report) hostProgram(inline bool) string {
	body := b.Case.Body()
	data := hostData{
		Room:       2*len(body) + 1,
		Platform:   cString(b.Device.Platform),
		Device:     cString(b.Device.Name),
		Options:    cString(b.buildOptions()),
		MustReject: b.Kind() == corpus.AcceptsInvalid,
	}
	if r, ok := b.runner(); ok {
		data.Output, data.Platform, data.Device, data.Options = cString(outputName), cString(r.Platform), cString(r.Name), cString("")
	} else if inline {
		for line := range strings.Lines(strings.TrimSuffix(body, "\n") + "\n") {
			data.Source = append(data.Source, cString(line))
		}
	}
	wrong := b.mismatches()
	for i, t := range b.Case.Tests {
		w := launchWriter{test: t, data: &data}
		w.launch()
		if b.Kind() == corpus.WrongCode {
			w.check(slices.DeleteFunc(slices.Clone(wrong), func(m corpus.Mismatch) bool { return m.Test != i }), len(wrong) == 0)
		}
		data.Launches = append(data.Launches, w.lines)
	}
	var program strings.Builder
	if err := hostTemplate.Execute(&program, data); err != nil {
		panic(err) // the template and its data are both ours
	}
	return program.String()
}

// A launchWriter writes the statements for one test. Argument i lives in the
// array a<i>, whose elements are scalars, and in the memory object m<i>.
type launchWriter struct {
	test  corpus.Test
	data  *hostData
	lines []string
}

func (w *launchWriter) add(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

func (w *launchWriter) launch() {
	w.add("TRY(kernel = clCreateKernel(program, %s, &err));", cString(w.test.Kernel))
	for i, a := range w.test.Args {
		w.argument(i, a)
	}
	l := w.test.Launch
	dims := min(max(l.Dims, 1), 3)
	list := func(s [3]int) string {
		if s == [3]int{} {
			return "NULL"
		}
		return "(size_t[]){" + strings.ReplaceAll(sizes(s, dims), " x", ",") + "}"
	}
	w.add("TRY(err = clEnqueueNDRangeKernel(queue, kernel, %d, %s, %s, %s, 0, NULL, NULL));", dims, list(l.Offset), list(l.Global), list(l.Local))
	w.add("TRY(err = clFinish(queue));")
}

var notAName = regexp.MustCompile(`\W`)

func (w *launchWriter) argument(i int, a corpus.Arg) {
	attr := func(key string) string { return notAName.ReplaceAllString(a.Attrs[key], "") }
	value := fmt.Sprintf("sizeof m%d, &m%[1]d", i)
	switch a.Kind {
	case corpus.Local:
		value = fmt.Sprintf("%d, NULL", a.Size)
	case corpus.Null:
		value = "sizeof(cl_mem), NULL"
	case corpus.Value:
		w.array(i)
		value = fmt.Sprintf("sizeof a%d, a%[1]d", i)
	case corpus.Buffer:
		w.array(i)
		w.add("cl_mem m%d;", i)
		w.add("TRY(m%d = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a%[1]d, a%[1]d, &err));", i)
	case corpus.Sampler:
		w.add("cl_sampler m%d;", i)
		w.add("TRY(m%d = clCreateSampler(context, %s, CL_ADDRESS_%s, CL_FILTER_%s, &err));", i, attr("normalized_coords"), attr("addressing_mode"), attr("filter_mode"))
	case corpus.Image:
		w.array(i)
		w.add("cl_image_format f%d = {CL_%s, CL_%s};", i, strings.ReplaceAll(attr("image_channel_order"), "X", "x"), attr("image_channel_data_type"))
		w.add("cl_image_desc d%d = {CL_MEM_OBJECT_IMAGE%s, %s};", i, strings.ToUpper(attr("image_type")), region(a))
		w.add("cl_mem m%d;", i)
		content := fmt.Sprintf("CL_MEM_COPY_HOST_PTR, &f%d, &d%[1]d, a%[1]d", i)
		switch attr("image_type") {
		case "1d_array":
			w.add("d%d.image_array_size = d%[1]d.image_height;", i)
		case "2d_array":
			w.add("d%d.image_array_size = d%[1]d.image_depth;", i)
		case "1d_buffer":
			w.add("TRY(d%d.buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a%[1]d, a%[1]d, &err));", i)
			content = fmt.Sprintf("0, &f%d, &d%[1]d, NULL", i)
		}
		w.add("TRY(m%d = clCreateImage(context, %s, &err));", i, content)
	}
	w.add("TRY(err = clSetKernelArg(kernel, %d, %s));", i, value)
}

func region(image corpus.Arg) string {
	side := func(key string) int {
		n, _ := strconv.Atoi(image.Attrs[key])
		return max(n, 1)
	}
	return fmt.Sprintf("%d, %d, %d", side("image_width"), side("image_height"), side("image_depth"))
}

// scalar is the type of the array that holds an argument: that of its expected values, if it has any.
func (w *launchWriter) scalar(arg int) corpus.Scalar {
	s := w.test.Args[arg].Type.Scalar
	if i := slices.IndexFunc(w.test.Want, func(o corpus.Output) bool { return o.Arg == arg }); i >= 0 {
		s = w.test.Want[i].Type.Scalar
	}
	if s.Size() == 0 || len(w.test.Args[arg].Data)%s.Size() != 0 {
		return corpus.UChar
	}
	return s
}

// array declares an argument's first content. C has no literal for a half or for a NaN's payload, so those go in as bits.
func (w *launchWriter) array(i int) {
	s, data := w.scalar(i), w.test.Args[i].Data
	declared := s
	if s == corpus.Half {
		s = corpus.UShort
	}
	words := corpus.Type{Scalar: s, Lanes: 1}.Format(data)
	count := max(len(words), 1)
	for len(words) > 1 && words[len(words)-1] == "0" {
		words = words[:len(words)-1]
	}
	var patches []string
	for n, word := range words {
		if strings.Contains(word, "nan(") {
			patches = append(patches, fmt.Sprintf("memcpy(&a%d[%d], %s, %d);", i, n, cString(string(data[n*s.Size():][:s.Size()])), s.Size()))
		}
		words[n] = literal(s, word)
	}
	const perLine = 8
	var rows []string
	for row := range slices.Chunk(words, perLine) {
		rows = append(rows, strings.Join(row, ", "))
	}
	w.add("static cl_%s a%d[%d] = {%s};", declared, i, count, strings.Join(rows, ",\n        "))
	w.lines = append(w.lines, patches...)
}

// literal turns a value as corpus spells it into C.
func literal(s corpus.Scalar, word string) string {
	switch {
	case strings.HasPrefix(word, "nan("):
		return "NAN"
	case strings.HasSuffix(word, "nan") || strings.HasSuffix(word, "inf"):
		return strings.NewReplacer("nan", "NAN", "inf", "INFINITY").Replace(word)
	case word == strconv.Itoa(math.MinInt64) && !s.IsFloat():
		return "CL_LONG_MIN"
	case !s.IsFloat():
		return word
	case !strings.ContainsAny(word, ".e"):
		word += ".0"
	}
	if s == corpus.Double {
		return word
	}
	return word + "f"
}

// maxChecks bounds the values that a program checks in one buffer.
const maxChecks = 256

// check reads the outputs back and checks the values that were wrong, or all of them.
func (w *launchWriter) check(wrong []corpus.Mismatch, all bool) {
	for _, o := range w.test.Want {
		if o.Arg >= len(w.test.Args) || w.scalar(o.Arg) != o.Type.Scalar {
			continue
		}
		size := o.Type.Scalar.Size()
		var offsets []int
		for _, m := range wrong {
			if at := m.Element*o.Type.Size() + m.Lane*size; m.Arg == o.Arg && at >= 0 && at+size <= len(o.Data) && len(offsets) < maxRows {
				offsets = append(offsets, at)
			}
		}
		for at := 0; all && at+size <= len(o.Data) && len(offsets) < maxChecks; at += size {
			if at%o.Type.Size()/size < o.Type.Lanes {
				offsets = append(offsets, at)
			}
		}
		if len(offsets) > 0 {
			w.readBack(o.Arg)
		}
		for _, at := range offsets {
			w.expect(o, at)
		}
	}
}

func (w *launchWriter) readBack(i int) {
	w.data.Checks = true
	if a := w.test.Args[i]; a.Kind == corpus.Image {
		w.add("TRY(err = clEnqueueReadImage(queue, m%d, CL_TRUE, (size_t[3]){0}, (size_t[]){%s}, 0, 0, a%[1]d, 0, NULL, NULL));", i, region(a))
		return
	}
	w.add("TRY(err = clEnqueueReadBuffer(queue, m%d, CL_TRUE, 0, sizeof a%[1]d, a%[1]d, 0, NULL, NULL));", i)
}

// expect checks the scalar at a byte offset.
func (w *launchWriter) expect(o corpus.Output, at int) {
	s := o.Type.Scalar
	word := func(data []byte) string { return corpus.Type{Scalar: s, Lanes: 1}.Format(data[at:][:s.Size()])[0] }
	got, want := fmt.Sprintf("a%d[%d]", o.Arg, at/s.Size()), word(o.Data)
	if o.Free != nil && word(o.Free) != "0" {
		return
	}
	if s == corpus.Half {
		got, w.data.Half = "cl_half_to_float("+got+")", true
	}
	switch {
	case s.IsFloat():
		w.add(`EXPECT(%s, "%%.17g", (double)%s);`, floatCondition(o, at, got, want), got)
	case s.IsSigned():
		w.add(`EXPECT(%s, "%%lld", (long long)%s);`, integerCondition(o, got, literal(s, want)), got)
	case strings.HasPrefix(want, "0x"):
		w.add(`EXPECT(%s, "%%#llx", (unsigned long long)%s);`, integerCondition(o, got, want), got)
	default:
		w.add(`EXPECT(%s, "%%llu", (unsigned long long)%s);`, integerCondition(o, got, want), got)
	}
}

func integerCondition(o corpus.Output, got, want string) string {
	if o.Tolerance.Amount >= 1 {
		return fmt.Sprintf("(%s > %s ? %[1]s - (cl_ulong)%[2]s : (cl_ulong)%[2]s - %[1]s) <= %.0[3]f", got, want, math.Floor(o.Tolerance.Amount))
	}
	return got + " == " + want
}

// formats gives each floating-point type's fraction bits and least normal exponent.
var formats = map[corpus.Scalar]struct{ fraction, minExponent int }{corpus.Half: {10, -14}, corpus.Float: {23, -126}, corpus.Double: {52, -1022}}

func floatCondition(o corpus.Output, at int, got, want string) string {
	s := o.Type.Scalar
	value, err := strconv.ParseFloat(want, 64)
	isNaN := err != nil || math.IsNaN(value)
	r, ranged := o.RangeAt(at)
	if slack := o.Tolerance; !ranged && slack.Amount > 0 && !isNaN && !math.IsInf(value, 0) {
		if s != corpus.Double {
			value = float64(float32(value))
		}
		if f := formats[s]; slack.ULP {
			slack.Amount = math.Ldexp(slack.Amount, max(math.Ilogb(value), f.minExponent)-f.fraction)
		}
		r, ranged = corpus.Range{Lo: value - slack.Amount, Hi: value + slack.Amount}, true
	}
	bound := func(f float64) string {
		return literal(corpus.Double, strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+")))
	}
	switch {
	case ranged && (r.NaN || isNaN):
		return fmt.Sprintf("isnan(%s) || (%[1]s >= %s && %[1]s <= %[3]s)", got, bound(r.Lo), bound(r.Hi))
	case ranged:
		return fmt.Sprintf("%s >= %s && %[1]s <= %[3]s", got, bound(r.Lo), bound(r.Hi))
	case isNaN:
		return "isnan(" + got + ")"
	case value == 0 && math.Signbit(value):
		return fmt.Sprintf("%s == 0 && signbit(%[1]s)", got)
	case value == 0:
		return fmt.Sprintf("%s == 0 && !signbit(%[1]s)", got)
	}
	return got + " == " + literal(s, want)
}
