package builtins

// What the tests that use the reference need of the others' helpers.
var (
	PureOverloads = pureOverloads
	RandomArgs    = randomArgs
	Call          = apply
	Covers        = covers
	Show          = show
	Seeded        = seeded
)
