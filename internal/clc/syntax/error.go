package syntax

// An Error says why a program is invalid, or why we cannot tell.
type Error struct {
	Span
	Sources *Sources
	Msg     string
	Cure    string // what to write instead, if we know
	// Unsupported marks a construct that we do not know, or a limit of ours.
	// Otherwise the program is invalid.
	Unsupported bool
	// Doubted is set if a compiler may read another program than we do.
	Doubted bool
	// MustReject is set if the specification demands a diagnostic and compilers
	// make it an error, so that accepting the program is a compiler's bug.
	MustReject bool
}

// Error gives the place, the message, the line with a caret, and the cure.
func (e *Error) Error() string {
	text := e.Sources.Describe(e.Span, e.Msg)
	if e.Cure != "" {
		text += "\n" + e.Cure
	}
	return text
}

// Catch is deferred, to end a panic whose value is an *Error and store that
// in err. The preprocessor, parser and checker stop at their first error this way.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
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
