package syntax

import (
	"cmp"
	"slices"
)

// MaxErrors is the most errors that are reported of one program.
const MaxErrors = 20

// An Error says why a program is invalid, or why we cannot tell.
type Error struct {
	Span
	Sources *Sources
	Msg     string
	Hint    string // what to write instead, if we know
	// Unsupported marks a construct that we do not know, or a limit of ours.
	// Otherwise the program is invalid.
	Unsupported bool
	// Doubted is set if a compiler may read another program than we do.
	Doubted bool
	// MustReject is set if the specification demands a diagnostic and compilers
	// make it an error, so that accepting the program is a compiler's bug.
	MustReject bool
	// Missing is set if the error is that of an included file that was not found.
	Missing bool

	// Others are the later errors that do not follow from this one.
	Others []*Error
	// Partial is the rest of the program, if the parser could go on to its end.
	Partial *File
}

// Error gives, for each error, the place, the message, the line with a caret, and the hint.
func (e *Error) Error() string {
	text := e.Sources.Describe(e.Span, e.Msg)
	if e.Hint != "" {
		text += "\n" + e.Hint
	}
	for _, other := range e.Others {
		text += "\n" + other.Error()
	}
	return text
}

// Join makes one error of several, each with its own Others: the first in the text, followed by the rest.
func Join(list []*Error) *Error {
	var all []*Error
	for _, e := range list {
		all = append(append(all, e), e.Others...)
		e.Others, e.Partial = nil, nil
	}
	slices.SortStableFunc(all, func(a, b *Error) int {
		return cmp.Compare(a.Sources.visible(a.Start).Start, b.Sources.visible(b.Start).Start)
	})
	all[0].Others = all[1:min(len(all), MaxErrors)]
	return all[0]
}

// Try calls f, and returns the error that it raised, or nil. The preprocessor,
// parser and checker raise an error by a panic whose value is an *Error.
func Try(f func()) (e *Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			e = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Doubt returns e, made unsupported if there is a reason to think that a
// compiler reads another program than we do. The reason may be nil.
func (e *Error) Doubt(reason *Error) *Error {
	if e.Doubted = e.Doubted || reason != nil; reason != nil && !e.Unsupported {
		e.Unsupported, e.MustReject = true, false
		e.Msg += " (but " + reason.Msg + ")"
	}
	return e
}
