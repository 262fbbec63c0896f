package config

import (
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/clfuzz/clfuzz/internal/tracker/timespec"
)

// A Duration is written as timespec.ParseDuration reads it.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = timespec.ParseDuration(string(text)); err != nil {
		// For a value without quotes, the decoder finds the line and key only of its own errors.
		return unstable.NewParserError(text, "%v", err)
	}
	return nil
}
