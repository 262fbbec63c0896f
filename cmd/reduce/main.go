// Command reduce shrinks a kernel that breaks an OpenCL compiler. It is clfuzz reduce by a shorter name.
package main

import (
	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/cmd/internal/version"
	"github.com/clfuzz/clfuzz/drivers/pool"
)

func main() {
	pool.Main()
	root := cli.ReduceCommand()
	root.Version = version.String()
	root.CompletionOptions.DisableDefaultCmd = true
	cli.Main(root)
}
