package store

// Helpers that the tests outside the package use too.
var (
	NewStore = newStore
	Tick     = tick
	Device   = device
	Crash    = crash
)
