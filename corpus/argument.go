package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	maxArgs = 1024
	// argCost is what one Arg is charged against maxData, beside its content.
	argCost = 128
	// openWord stands for a scalar of an output that may hold anything.
	openWord = "_"
)

var (
	imageKeys   = []string{"image_type", "image_width", "image_height", "image_depth", "image_channel_order", "image_channel_data_type"}
	samplerKeys = []string{"normalized_coords", "addressing_mode", "filter_mode"}
)

// attrValues lists the values of each key that is not a size.
var attrValues = map[string]string{
	"image_type":          "1d 1d_buffer 1d_array 2d 2d_array 3d",
	"image_channel_order": "R RX A INTENSITY LUMINANCE RG RGX RA RGB RGBX RGBA ARGB BGRA DEPTH",
	"image_channel_data_type": "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 " +
		"SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT",
	"normalized_coords": "0 1",
	"addressing_mode":   "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT",
	"filter_mode":       "NEAREST LINEAR",
}

// Missing reports whether a header skipped this parameter.
func (a Arg) Missing() bool { return a.Kind == Value && a.Type.Scalar == "" && a.Data == nil }

// withoutPadding returns Data with the fourth lane of each 3-vector cleared, as a file gives it back.
func (a Arg) withoutPadding() []byte {
	if a.Type.Lanes != 3 {
		return a.Data
	}
	data, lane := slices.Clone(a.Data), a.Type.Scalar.Size()
	for element := range slices.Chunk(data, max(a.Type.Size(), 1)) {
		clear(element[min(3*lane, len(element)):])
	}
	return data
}

// An argument is what one arg_in or arg_out line says.
type argument struct {
	Arg
	free      []byte
	tolerance Tolerance
}

func (p *headerParser) addArgument(e entry) error {
	words := strings.Fields(e.value)
	if len(words) < 3 {
		return errors.New("expected an index, a type and values, as in: 0 buffer int[2] 1 2")
	}
	var index int
	if err := parseNumber(&index, words[0], 0, maxArgs-1); err != nil {
		return err
	}
	if e.key == "arg_in" && words[1] == "alias" {
		return p.addAlias(index, words[2:], e)
	}
	a, err := p.parseArgument(words[1], words[2:])
	if err != nil {
		return err
	}
	if e.key == "arg_in" {
		if a.free != nil || a.tolerance != (Tolerance{}) {
			return errors.New("an input can have no tolerance and no open values")
		}
		return record(p.inputs, index, given[Arg]{a.Arg, e})
	}
	if a.Kind != Buffer && a.Kind != Image || a.Unset {
		return errors.New("an output must be a buffer or an image, with values")
	}
	return record(p.outputs, index, given[argument]{a, e})
}

func record[T any](args map[int]given[T], index int, g given[T]) error {
	old, ok := args[index]
	if ok && old.from.own == g.from.own {
		return fmt.Errorf("argument %d was already given on line %d", index, old.from.line)
	}
	if !old.from.own {
		args[index] = g
	}
	return nil
}

// endArguments moves the arguments into the test, and makes a buffer for each output that has no input.
func (p *headerParser) endArguments() *lineError {
	t := p.test
	if err := p.joinAliases(); err != nil {
		return err
	}
	for _, index := range slices.Sorted(maps.Keys(p.outputs)) {
		out, line := p.outputs[index].value, p.outputs[index].from.line
		in, ok := p.inputs[index]
		if !ok {
			if err := p.spend(len(out.Data), 1); err != nil {
				return &lineError{line, fmt.Errorf("arg_out: %w", err)}
			}
			in.value = Arg{Kind: out.Kind, Type: out.Type, Data: make([]byte, len(out.Data)), Unset: true, Attrs: out.Attrs}
			p.inputs[index] = in
		}
		if in.value.Kind != out.Kind || len(in.value.Data) != len(out.Data) {
			return &lineError{line, fmt.Errorf("arg_out: argument %d differs in kind or size from its arg_in on line %d", index, in.from.line)}
		}
		t.Want = append(t.Want, Output{Arg: index, Type: out.Type, Data: out.Data, Free: out.free, Tolerance: out.tolerance})
	}
	for index, in := range p.inputs {
		t.Args = append(t.Args, make([]Arg, max(index+1-len(t.Args), 0))...)
		t.Args[index] = in.value
	}
	if err := p.spend(len(t.Args)+1, argCost); err != nil {
		return &lineError{p.testLine, err}
	}
	return nil
}

func (p *headerParser) spend(count, size int) error {
	if count > p.budget/size {
		return fmt.Errorf("the header's arguments take more than the limit of %d MiB", maxData>>20)
	}
	p.budget -= count * size
	return nil
}

func (p *headerParser) parseArgument(form string, words []string) (a argument, err error) {
	switch form {
	case "buffer":
		return p.parseArray(Buffer, words)
	case "struct":
		return p.parseArray(Value, words)
	case "image":
		return p.parseImage(words)
	case "sampler":
		a.Kind = Sampler
		a.Attrs, err = parseAttrs(words, samplerKeys)
	case "local":
		a.Kind, a.Type = Local, Type{UChar, 1}
		err = parseNumber(&a.Size, strings.Join(words, " "), 1, maxSize)
	default:
		a.Arg, err = parseValue(form, words)
	}
	return a, err
}

func parseTypeWord(word string) (Type, error) {
	t, ok := ParseType(word)
	if !ok {
		return t, fmt.Errorf("%.40q is not a scalar or vector type", word)
	}
	return t, nil
}

func parseValue(typeName string, words []string) (a Arg, err error) {
	switch a.Type, err = parseTypeWord(typeName); {
	case err != nil:
	case len(words) == 1 && isNull(words[0]):
		a.Kind, a.Size = Local, a.Type.Size()
	case len(words) != a.Type.Lanes:
		err = fmt.Errorf("%s needs %d values, but has %d", a.Type, a.Type.Lanes, len(words))
	default:
		a.Data, err = a.Type.encodeWrapping(words)
	}
	return a, err
}

func (p *headerParser) parseArray(kind ArgKind, words []string) (a argument, err error) {
	a.Kind = kind
	typeName, rest, _ := strings.Cut(words[0], "[")
	digits, ok := strings.CutSuffix(rest, "]")
	count, err := strconv.Atoi(digits)
	if !ok || err != nil || count < 1 {
		return a, fmt.Errorf("%.40q is not a type with a length of at least 1, such as int[4]", words[0])
	}
	if a.Type, err = parseTypeWord(typeName); err != nil {
		return a, err
	}
	if words, err = a.cutTolerance(words[1:]); err != nil {
		return a, err
	}
	return a, p.fill(&a, count, words)
}

func (p *headerParser) parseImage(words []string) (a argument, err error) {
	a.Kind = Image
	if a.Type, err = parseTypeWord(words[0]); err != nil {
		return a, err
	}
	if words, err = a.cutTolerance(words[1:]); err != nil {
		return a, err
	}
	end := max(slices.IndexFunc(words, func(w string) bool { return slices.Contains(imageKeys, w) }), 0)
	if a.Attrs, err = parseAttrs(words[end:], imageKeys); err != nil {
		return a, err
	}
	pixels := 1
	for _, key := range []string{"image_width", "image_height", "image_depth"} {
		side := 1
		if text, ok := a.Attrs[key]; ok {
			if err := parseNumber(&side, text, 1, 1<<20); err != nil {
				return a, fmt.Errorf("%s: %w", key, err)
			}
			a.Attrs[key] = strconv.Itoa(side)
		}
		pixels *= side
	}
	return a, p.fill(&a, pixels, words[:end])
}

// parseAttrs reads pairs of a key and a value. Values come out in capitals, but for an image's type.
func parseAttrs(words, keys []string) (map[string]string, error) {
	attrs := map[string]string{}
	for pair := range slices.Chunk(words, 2) {
		if len(pair) < 2 || !slices.Contains(keys, pair[0]) {
			return nil, fmt.Errorf("expected one of %s and its value, found %.40q", strings.Join(keys, ", "), pair[0])
		}
		key, value := pair[0], normalAttr(pair[0], pair[1])
		if choices, ok := attrValues[key]; ok && !slices.Contains(strings.Fields(choices), value) {
			return nil, fmt.Errorf("%s is %.40q, not one of %s", key, pair[1], choices)
		}
		attrs[key] = value
	}
	for _, key := range keys {
		if attrs[key] == "" && key != "image_depth" && (key != "image_height" || !strings.HasPrefix(attrs["image_type"], "1d")) {
			return nil, fmt.Errorf("%s is missing", key)
		}
	}
	return attrs, nil
}

func normalAttr(key, value string) string {
	switch {
	case key == "image_type":
		return strings.ToLower(value)
	case value == "true":
		return "1"
	case value == "false":
		return "0"
	}
	return strings.ToUpper(value)
}

func (a *argument) cutTolerance(words []string) ([]string, error) {
	at := slices.Index(words, "tolerance")
	if at < 0 {
		return words, nil
	}
	text, ulp := strings.CutSuffix(strings.Join(words[at+1:], " "), " ulp")
	bits, err := Double.parse(text)
	amount := math.Float64frombits(bits)
	if err != nil || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return nil, fmt.Errorf("tolerance %.40q is not a number that is at least 0", text)
	}
	if amount > 0 {
		a.tolerance = Tolerance{amount, ulp}
	}
	return words[:at], nil
}

// fill sets the content of an array of count elements.
func (p *headerParser) fill(a *argument, count int, words []string) error {
	if len(words) == 0 {
		return errors.New("the values are missing")
	}
	if len(words) == 2 && words[0] == "file" {
		return p.readData(a, count, words[1])
	}
	if err := p.spend(count, a.Type.Size()); err != nil {
		return err
	}
	size, lanes := count*a.Type.Size(), count*a.Type.Lanes
	switch first := strings.ToLower(words[0]); {
	case first == "null" && len(words) == 1:
		a.Kind, a.Size = Null, size
		return nil
	case first == "random" && len(words) == 1:
		a.Data, a.Unset = make([]byte, size), true
		return nil
	case first == "repeat" && len(words) > 1:
		words = words[1:]
	case len(words) != lanes:
		return fmt.Errorf("%s[%d] needs %d values, but has %d; \"repeat\" before them fills the rest", a.Type, count, lanes, len(words))
	}
	return a.repeat(words, size)
}

// repeat fills size bytes with the words, over and over.
func (a *argument) repeat(words []string, size int) (err error) {
	if len(words)%a.Type.Lanes != 0 {
		words = slices.Repeat(words, a.Type.Lanes)
	}
	var free []byte
	for i, word := range words {
		if word == openWord {
			if free == nil {
				free = make([]byte, len(words)/a.Type.Lanes*a.Type.Size())
			}
			a.Type.Scalar.store(free[a.Type.offset(i):], math.MaxUint64)
			words[i] = "0"
		}
	}
	period, err := a.Type.encodeWrapping(words)
	if err != nil {
		return err
	}
	times := (size + len(period) - 1) / len(period)
	a.Data = bytes.Repeat(period, times)[:size]
	if free != nil {
		a.free = bytes.Repeat(free, times)[:size]
	}
	return nil
}
