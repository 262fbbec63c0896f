package offline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// factsVersion changes whenever probing the same compiler may give other facts, as when an axis is added.
const factsVersion = 4

// facts are what probing tells of a compiler.
type facts struct {
	Version, Build string
	Target         corpus.Target
	Axes           []drivers.Axis
	Unusable       string
	// Files are those on which the rest depends.
	Files []stamp
}

// A stamp changes when its file does, or comes or goes.
type stamp struct {
	Path           string
	Size, Modified int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{Path: path}
	}
	return stamp{path, info.Size(), info.ModTime().UnixNano()}
}

// facts probes the compiler, unless the user's cache has the answer for these very files.
// What an unknown command depends on cannot be told, so that is probed each time.
func (c Candidate) facts(ctx context.Context, d *Compiler) (facts, error) {
	dir, err := os.UserCacheDir()
	if err != nil || c.tool == unknown {
		return c.probe(ctx, d)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q %q %q %q %t",
		factsVersion, probeSource, Prefixes(), d.program, c.Info.Command, c.Info.Env, c.Info.Label, os.Getenv("LD_LIBRARY_PATH"), c.found))
	path := filepath.Join(dir, "clfuzz", "compilers", fmt.Sprintf("%x.json", key[:12]))
	var f facts
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &f) == nil && len(f.Files) > 0 &&
		!slices.ContainsFunc(f.Files, func(s stamp) bool { return s != stampOf(s.Path) }) {
		return f, nil
	}
	if f, err = c.probe(ctx, d); err != nil {
		return f, err
	}
	// A cache that cannot be written only costs time, and a torn entry is not JSON.
	if data, err := json.Marshal(f); err == nil && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		_ = os.WriteFile(path, data, 0o644)
	}
	return f, nil
}
