package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TokenKind is the kind of a preprocessing token.
type TokenKind uint8

// The kinds of token. OtherToken is a stray character or an unmatched quote.
const (
	WordToken TokenKind = iota
	NumberToken
	CharToken
	StringToken
	PunctToken
	CommentToken
	OtherToken
	endToken    // of a directive, a macro's argument or the program
	pragmaToken // a whole #pragma line
)

// A Token is a piece of raw text, by byte offsets.
type Token struct {
	Kind       TokenKind
	Start, End int
}

// Tokenize splits any text into tokens and comments, without preprocessing it.
// Only white space lies between them.
func Tokenize(text string) []Token {
	list := make([]Token, 0, len(text)/4)
	for t := range rawTokens(text) {
		list = append(list, t)
	}
	return list
}

// CountTokens counts the tokens of any text, comments aside.
func CountTokens(text string) int {
	n := 0
	for t := range rawTokens(text) {
		if t.Kind != CommentToken {
			n++
		}
	}
	return n
}

func rawTokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for i := 0; i < len(text); {
			if classes[text[i]]&(blank|newline) != 0 {
				i++
				continue
			}
			kind, size := scan(text[i:])
			if !yield(Token{kind, i, i + size}) {
				return
			}
			i += size
		}
	}
}

// The classes of byte.
const (
	blank = 1 << iota
	newline
	letter
	digit
	punct
	punctTail // may follow another byte in one punctuator
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		blank: " \t\v\f", newline: "\n\r", digit: "0123456789",
		letter: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$",
		punct:  "()[]{}.,;:?~!+-*/%^&|<>=#", punctTail: "=<>+-&|#.:%",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

// scan measures the token at the start of s, which is not white space.
func scan(s string) (TokenKind, int) {
	c := s[0]
	switch class := classes[c]; {
	case class&letter != 0:
		return WordToken, scanWord(s)
	case class&digit != 0 || c == '.' && len(s) > 1 && classes[s[1]]&digit != 0:
		return NumberToken, scanNumber(s)
	case c == '/' && strings.HasPrefix(s, "//"):
		return CommentToken, lineLength(s)
	case c == '/' && strings.HasPrefix(s, "/*"):
		if i := strings.Index(s[2:], "*/"); i >= 0 {
			return CommentToken, i + 4
		}
		return CommentToken, len(s)
	case class&punct != 0:
		return PunctToken, scanPunct(s)
	case c == '"' || c == '\'':
		return scanQuoted(s)
	}
	r, size := utf8.DecodeRuneInString(s)
	if unicode.IsLetter(r) {
		return WordToken, scanWord(s)
	}
	return OtherToken, size
}

func lineLength(s string) int {
	for i := range len(s) {
		if classes[s[i]]&newline != 0 {
			return i
		}
	}
	return len(s)
}

func scanWord(s string) int {
	i := 0
	for i < len(s) {
		if classes[s[i]]&(letter|digit) != 0 {
			i++
			continue
		}
		if s[i] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if !unicode.IsLetter(r) {
			break
		}
		i += size
	}
	return i
}

func scanNumber(s string) int {
	for i := 1; i < len(s); i++ {
		c, previous := s[i], s[i-1]|0x20
		exponentSign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		if classes[c]&(letter|digit) == 0 && c != '.' && !exponentSign {
			return i
		}
	}
	return len(s)
}

func scanPunct(s string) int {
	if len(s) < 2 || classes[s[1]]&punctTail == 0 {
		return 1
	}
	for n := min(len(s), 4); n > 1; n-- {
		if punctuators[s[:n]] != nil {
			return n
		}
	}
	return 1
}

// scanQuoted takes an unmatched quote and the rest of its line as one token, as Clang does.
func scanQuoted(s string) (TokenKind, int) {
	i := 1
	for ; i < len(s) && classes[s[i]]&newline == 0; i++ {
		switch {
		case s[i] == '"' && s[0] == '"':
			return StringToken, i + 1
		case s[i] == s[0]:
			return CharToken, i + 1
		case s[i] == '\\' && i+1 < len(s) && classes[s[i+1]]&newline == 0:
			i++
		}
	}
	return OtherToken, i
}
