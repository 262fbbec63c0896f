package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// piglitDir is where "make test" unpacks piglit.
func piglitDir(t *testing.T) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	dirs, _ := filepath.Glob(filepath.Join(cache, "clfuzz-test/piglit/usr/lib/*/piglit"))
	if len(dirs) == 0 {
		t.Skip("piglit is not unpacked; run make test")
	}
	return dirs[0]
}

func TestPiglitFilesSurviveARoundTrip(t *testing.T) {
	files := 0
	err := filepath.WalkDir(piglitDir(t), func(path string, d fs.DirEntry, err error) error {
		ext := filepath.Ext(path)
		if err != nil || ext != ".cl" && ext != ".program_test" || strings.HasPrefix(d.Name(), "template_") {
			return err
		}
		files++
		c, err := Load(path)
		if err != nil {
			t.Error(err)
			return nil
		}
		back, err := Parse("", c.Marshal())
		if err != nil {
			t.Errorf("%s: %v", path, err)
			return nil
		}
		for i := range c.Tests {
			c.Tests[i].Name = back.Tests[i].Name
		}
		if back.Hash() != c.Hash() || !reflect.DeepEqual(back.Tests, c.Tests) || !reflect.DeepEqual(back.Requires, c.Requires) {
			t.Errorf("%s changed in a round trip", path)
		}
		return nil
	})
	if err != nil || files < 500 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
