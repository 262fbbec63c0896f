package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An Integer is what the spelling of an integer constant says.
type Integer struct {
	Value    uint64
	Base     int
	Unsigned bool
	Longs    int // how many times the suffix has L
}

// ParseInteger reads an integer constant. For one of over 64 bits the error is strconv.ErrRange.
func ParseInteger(text string) (Integer, error) {
	n := Integer{Base: 10}
	end := len(text)
	for end > 1 && (text[end-1]|0x20 == 'u' || text[end-1]|0x20 == 'l') {
		end--
	}
	digits, suffix := text[:end], text[end:]
	if len(digits) > 1 && digits[0] == '0' {
		switch digits[1] | 0x20 {
		case 'x':
			n.Base, digits = 16, digits[2:]
		case 'b':
			n.Base, digits = 2, digits[2:]
		default:
			n.Base = 8
		}
	}
	longs := suffix
	if suffix != "" {
		longs = strings.Trim(suffix, "uU")
	}
	n.Unsigned, n.Longs = len(longs) < len(suffix), len(longs)
	var err error
	n.Value, err = strconv.ParseUint(digits, n.Base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return n, fmt.Errorf("%.40s: %w", text, strconv.ErrRange)
	case err != nil || len(suffix) > n.Longs+1 || n.Longs > 2 || n.Longs == 2 && longs[0] != longs[1]:
		return n, fmt.Errorf("'%.40s' is not a valid integer constant", text)
	}
	return n, nil
}

// ParseChar returns the value of a character constant, and how many bytes it holds.
func ParseChar(text string) (int32, int, error) {
	content, err := ParseString(text)
	if err != nil {
		return 0, 0, err
	}
	switch len(content) {
	case 0:
		return 0, 0, errors.New("empty character constant")
	case 1:
		return int32(int8(content[0])), 1, nil
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var v int32
		for _, b := range content {
			v = v<<8 | int32(b)
		}
		return v, len(content), nil
	}
	return 0, 0, errors.New("this character does not fit in a char")
}

// ParseString returns the content of adjacent quoted strings, without a final zero.
func ParseString(text string) ([]byte, error) {
	content := make([]byte, 0, len(text))
	for t := range rawTokens(text) {
		if t.Kind != StringToken && t.Kind != CharToken {
			return nil, fmt.Errorf("'%.40s' is not a valid string", text)
		}
		for s := text[t.Start+1 : t.End-1]; s != ""; {
			plain, rest, escaped := strings.Cut(s, `\`)
			content, s = append(content, plain...), rest
			if !escaped {
				break
			}
			var err error
			if content, s, err = appendEscape(content, s); err != nil {
				return nil, err
			}
		}
	}
	return content, nil
}

// appendEscape resolves the escape sequence whose backslash came just before s.
func appendEscape(content []byte, s string) ([]byte, string, error) {
	digits, base, most := s[1:], 16, len(s)
	switch c := s[0]; {
	case c == 'u':
		most = 4
	case c == 'U':
		most = 8
	case c >= '0' && c <= '7':
		digits, base, most = s, 8, 3
	case c != 'x':
		if i := strings.IndexByte("abefnrtv", c); i >= 0 {
			c = "\a\b\x1b\f\n\r\t\v"[i]
		}
		return append(content, c), s[1:], nil
	}
	valid := "0123456789abcdefABCDEF"
	if base == 8 {
		valid = valid[:8]
	}
	n := min(len(digits)-len(strings.TrimLeft(digits, valid)), most)
	v, err := strconv.ParseUint(digits[:n], base, 31)
	if universal := s[0]|0x20 == 'u'; universal && err == nil && n == most && utf8.ValidRune(rune(v)) {
		return utf8.AppendRune(content, rune(v)), digits[n:], nil
	} else if universal || err != nil || v > 0xff {
		return nil, "", fmt.Errorf(`the escape sequence \%.20s is incomplete or out of range`, s[:len(s)-len(digits)+n])
	}
	return append(content, byte(v)), digits[n:], nil
}

// numberKind tells a floating constant from an integer one.
func numberKind(text string) LitKind {
	exponent := byte('e')
	if len(text) > 1 && text[1]|0x20 == 'x' {
		exponent = 'p'
	}
	for _, c := range []byte(text) {
		if c == '.' || c|0x20 == exponent {
			return FloatLit
		}
	}
	return IntLit
}
