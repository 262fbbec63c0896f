// Package version says which release and commit of clfuzz this is.
package version

import "runtime/debug"

// Release is the version number. The packaging reads it from this line.
const Release = "0.1.0"

// String gives the release and, if the go command recorded one, the commit.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Release
	}
	return describe(info)
}

func describe(info *debug.BuildInfo) string {
	var commit, modified string
	for _, s := range info.Settings {
		switch {
		case s.Key == "vcs.revision":
			commit = s.Value[:min(len(s.Value), 12)]
		case s.Key == "vcs.modified" && s.Value == "true":
			modified = ", modified"
		}
	}
	switch {
	case commit != "":
		return Release + " (commit " + commit + modified + ")"
	case info.Main.Sum != "":
		return Release + " (module " + info.Main.Version + ")" // a tag, or a version that ends in the commit
	}
	return Release + " (commit unknown)"
}
