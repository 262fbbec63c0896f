package corpus

import (
	"reflect"
	"testing"

	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

func TestPiglitFilesSurviveARoundTrip(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads all of piglit")
	}
	for _, path := range testfiles.PiglitTests(t) {
		c, err := Load(path)
		if err != nil {
			t.Error(err)
			continue
		}
		back, err := Parse("", c.Marshal())
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		for i := range c.Tests {
			c.Tests[i].Name = back.Tests[i].Name
		}
		if back.Hash() != c.Hash() || !reflect.DeepEqual(back.Tests, c.Tests) || !reflect.DeepEqual(back.Requires, c.Requires) {
			t.Errorf("%s changed in a round trip", path)
		}
	}
}
