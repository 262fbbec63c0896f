package config

import (
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/timespec"
)

// A Duration is written as timespec.ParseDuration reads it.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = timespec.ParseDuration(string(text))
	return err
}
