package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/clfuzz/clfuzz/cmd/internal/version"
)

func init() { register(manualCommand) }

func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual DIR",
		Short:  "Write the man pages and shell completions under DIR, such as /usr/local/share",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			if err := writeManual(root, args[0]); err != nil {
				return err
			}
			// Cut loose, the subcommand describes the program of the same name.
			reduce, _, err := root.Find([]string{"reduce"})
			if err != nil {
				return err
			}
			root.RemoveCommand(reduce)
			return writeManual(reduce, args[0])
		},
	}
}

func writeManual(program *cobra.Command, share string) error {
	man, bash, zsh, fish := share+"/man/man1", share+"/bash-completion/completions", share+"/zsh/site-functions", share+"/fish/vendor_completions.d"
	for _, dir := range []string{man, bash, zsh, fish} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	name := program.Name()
	program.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(program, &doc.GenManHeader{Source: "clfuzz " + version.Release, Manual: "clfuzz"}, man),
		program.GenBashCompletionFileV2(filepath.Join(bash, name), true),
		program.GenZshCompletionFile(filepath.Join(zsh, "_"+name)),
		program.GenFishCompletionFile(filepath.Join(fish, name+".fish"), true),
	)
}
