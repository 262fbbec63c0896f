package generator

import (
	"os"
	"testing"

	"github.com/clfuzz/clfuzz/drivers/pool"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}
