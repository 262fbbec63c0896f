package syntax

// Sources holds the files and macro expansions of one translation unit.
type Sources struct{}
