package corpus

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// IsFloat reports whether s is half, float or double.
func (s Scalar) IsFloat() bool { return s == Half || s == Float || s == Double }

// IsSigned reports whether s is a signed integer type.
func (s Scalar) IsSigned() bool { return s == Char || s == Short || s == Int || s == Long }

// ParseType reads a type's name, such as "uint4".
func ParseType(name string) (Type, bool) {
	scalar := Scalar(strings.TrimRight(name, "0123456789"))
	lanes := map[string]int{"": 1, "2": 2, "3": 3, "4": 4, "8": 8, "16": 16}[name[len(scalar):]]
	if lanes == 0 || scalar.Size() == 0 {
		return Type{}, false
	}
	return Type{scalar, lanes}, true
}

// Encode lays out whole elements as a device holds them, from one word a lane.
// An integer is decimal, hexadecimal or octal, and may be spelt as its signed or
// its unsigned counterpart. A floating-point value may also be inf, nan, or
// nan(BITS) for one particular NaN.
func (t Type) Encode(values []string) ([]byte, error) { return t.encode(values, t.Scalar) }

// encodeWrapping cuts off an integer that is too large, as piglit does and some of its tests expect.
func (t Type) encodeWrapping(values []string) ([]byte, error) {
	if t.Scalar.IsFloat() {
		return t.Encode(values)
	}
	return t.encode(values, Long)
}

// encode reads each value as one of the given type.
func (t Type) encode(values []string, as Scalar) ([]byte, error) {
	if len(values)%t.Lanes != 0 {
		return nil, fmt.Errorf("%s takes its values in groups of %d, but there are %d", t, t.Lanes, len(values))
	}
	data := make([]byte, len(values)/t.Lanes*t.Size())
	for i, word := range values {
		bits, err := as.parse(word)
		if err != nil {
			return nil, err
		}
		t.Scalar.store(data[t.offset(i):], bits)
	}
	return data, nil
}

// Format spells the whole elements in data, one word a lane. Encode reverses it exactly.
func (t Type) Format(data []byte) []string {
	words := make([]string, t.count(data))
	for i := range words {
		words[i] = t.Scalar.format(t.Scalar.load(data[t.offset(i):]))
	}
	return words
}

// count is the number of lanes in the whole elements of data.
func (t Type) count(data []byte) int {
	if t.Size() == 0 {
		return 0
	}
	return len(data) / t.Size() * t.Lanes
}

// offset is where the i-th lane of an array starts.
func (t Type) offset(i int) int { return i/t.Lanes*t.Size() + i%t.Lanes*t.Scalar.Size() }

func (s Scalar) load(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data[:s.Size()])
	return binary.LittleEndian.Uint64(word[:])
}

func (s Scalar) store(data []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(data[:s.Size()], word[:])
}

func (s Scalar) signBit() uint64 { return 1 << (8*s.Size() - 1) }

func (s Scalar) signed(bits uint64) int64 {
	unused := 64 - 8*s.Size()
	return int64(bits<<unused) >> unused
}

func (s Scalar) parse(word string) (uint64, error) {
	parse := s.parseInteger
	if s.IsFloat() {
		parse = s.parseFloat
	}
	bits, err := parse(word)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40s does not fit in %s", word, s)
	case err != nil && s.IsFloat():
		return 0, fmt.Errorf("%.40q is not a number", word)
	case err != nil:
		return 0, fmt.Errorf("%.40q is not an integer", word)
	}
	return bits, nil
}

func (s Scalar) parseInteger(word string) (uint64, error) {
	if strings.HasPrefix(word, "-") {
		n, err := strconv.ParseInt(word, 0, 8*s.Size())
		return uint64(n), err
	}
	return strconv.ParseUint(strings.TrimPrefix(word, "+"), 0, 8*s.Size())
}

// parseFloat rounds to double first, as piglit does. A value too large for the type is infinite.
func (s Scalar) parseFloat(word string) (uint64, error) {
	word = strings.ToLower(word)
	if bits, ok := strings.CutPrefix(word, "nan("); ok {
		return strconv.ParseUint(strings.TrimSuffix(bits, ")"), 0, 8*s.Size())
	}
	switch hex := strings.Contains(word, "0x"); {
	case word == "nan" || word == "+nan":
		return s.quietNaN(), nil
	case word == "-nan":
		return s.quietNaN() | s.signBit(), nil
	case hex && !strings.Contains(word, "p"):
		word += "p0"
	case !strings.HasSuffix(word, "inf"):
		word = strings.TrimSuffix(word, "f")
	}
	f, err := strconv.ParseFloat(word, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, err
	}
	return s.fromFloat(f), nil
}

func (s Scalar) format(bits uint64) string {
	switch {
	case s.IsFloat():
		return s.formatFloat(bits)
	case s.IsSigned():
		return strconv.FormatInt(s.signed(bits), 10)
	case bits > math.MaxUint16:
		return "0x" + strconv.FormatUint(bits, 16)
	}
	return strconv.FormatUint(bits, 10)
}

func (s Scalar) formatFloat(bits uint64) string {
	f := s.toFloat(bits)
	switch {
	case bits == s.quietNaN():
		return "nan"
	case bits == s.quietNaN()|s.signBit():
		return "-nan"
	case math.IsNaN(f):
		return fmt.Sprintf("nan(%#x)", bits)
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	// The shortest spelling of a float does not always survive being read as a double first.
	short := strconv.FormatFloat(f, 'g', -1, 32)
	if back, err := s.parseFloat(short); s != Double && err == nil && back == bits {
		return short
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

func (s Scalar) quietNaN() uint64 {
	switch s {
	case Half:
		return 0x7e00
	case Float:
		return 0x7fc00000
	}
	return 0x7ff8000000000000
}

func (s Scalar) toFloat(bits uint64) float64 {
	switch s {
	case Half:
		return types.HalfValue(bits)
	case Float:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// fromFloat rounds a number to the nearest value of the type.
func (s Scalar) fromFloat(f float64) uint64 {
	switch s {
	case Half:
		return halfBits(f)
	case Float:
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

func halfBits(f float64) uint64 {
	sign, size := math.Float64bits(f)>>63<<15, math.Abs(f)
	if size >= 65520 {
		return sign | 0x7c00
	}
	// A fraction that rounds up to a power of two carries into the exponent.
	exponent := max(math.Ilogb(size), -14)
	return sign | (uint64(exponent+14)<<10 + uint64(math.RoundToEven(math.Ldexp(size, 10-exponent))))
}
