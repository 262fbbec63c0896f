// Command clfuzz finds, shrinks and tracks bugs in OpenCL C compilers.
package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/cmd/internal/version"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/generator"
)

// commands holds a constructor for each subcommand; each file adds its own.
var commands []func() *cobra.Command

func register(command func() *cobra.Command) { commands = append(commands, command) }

func main() {
	pool.Main()
	root := &cobra.Command{
		Use:   "clfuzz",
		Short: "Find, shrink and track bugs in OpenCL C compilers",
		Example: `  clfuzz fuzz --for 10m    look for bugs in every installed compiler
  clfuzz check k.cl        is it my kernel or the compiler?
  clfuzz reduce crash.cl   shrink a failure, and write a report
  clfuzz serve             the dashboard`,
		Version: fmt.Sprintf("%s, generator %d", version.String(), generator.Version),
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	cli.Main(root)
}
