package dashboard

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// maxShown bounds the text of one kernel, log or diff on a page. The downloads are whole.
const maxShown = 16 << 10

// The lexers are our own: chroma has none for OpenCL C, and its collection
// would be loaded at the start of every worker process.
var lexers = map[string]chroma.Lexer{
	"opencl": lexer([]chroma.Rule{
		{Pattern: `//[^\n]*|/\*[\s\S]*?(\*/|\z)`, Type: chroma.Comment},
		{Pattern: `#[^\n]*`, Type: chroma.CommentPreproc},
		{Pattern: `"(\\.|[^"\\\n])*"?|'(\\.|[^'\\\n])*'?`, Type: chroma.LiteralString},
		{Pattern: `\.?\d([eEpP][-+]|[\w.])*`, Type: chroma.LiteralNumber},
		{Pattern: `((u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|void|bool|(un)?signed|\w+_t)\b`, Type: chroma.KeywordType},
		{Pattern: `(__)?(kernel|global|local|constant|private|generic|read_only|write_only|read_write|attribute__)\b`, Type: chroma.Keyword},
		{Pattern: chroma.Words(``, `\b`, strings.Fields(`break case const continue default do else enum extern for goto if inline
			restrict return sizeof static struct switch typedef union volatile while`)...), Type: chroma.Keyword},
		{Pattern: `\w+(?=\()`, Type: chroma.NameFunction},
		{Pattern: `\w+|\s+|[\s\S]`, Type: chroma.Text},
	}),
	"diff": lexer([]chroma.Rule{
		{Pattern: `(---|\+\+\+|@@) [^\n]*\n?`, Type: chroma.Comment},
		{Pattern: `\+[^\n]*\n?`, Type: chroma.GenericInserted},
		{Pattern: `-[^\n]*\n?`, Type: chroma.GenericDeleted},
		{Pattern: `[^\n]+\n?|\n`, Type: chroma.Text},
	}),
	"text": lexer([]chroma.Rule{{Pattern: `[\s\S]+`, Type: chroma.Text}}),
}

func lexer(rules []chroma.Rule) chroma.Lexer {
	return chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": rules} }))
}

// A span is text in one colour. The template escapes it like any other.
type span struct{ Class, Text string }

func highlight(language, text string) ([]span, error) {
	text = strings.Trim(text, "\n")
	tokens, err := chroma.Tokenise(lexers[language], nil, text[:min(len(text), maxShown)])
	spans := make([]span, len(tokens))
	for i, t := range tokens {
		spans[i] = span{chroma.StandardTypes[t.Type], t.Value}
	}
	if len(text) > maxShown {
		spans = append(spans, span{"c", "\n… the rest is in the download."})
	}
	return spans, err
}
