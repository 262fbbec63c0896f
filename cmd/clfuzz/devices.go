package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
)

func init() { register(devicesCommand) }

type devicesFlags struct {
	cli.Settings
	verbose bool
}

func devicesCommand() *cobra.Command {
	var flags devicesFlags
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the OpenCL runtimes and offline compilers",
		Long: `Devices lists what the other commands would test, given the same flags,
says why an installed runtime or compiler cannot be used, and what to install
to verify and run the output of the offline compilers.`,
		Example: `  clfuzz devices
  clfuzz devices --verbose --icd build/libRusticlOpenCL.so.1 --label main`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "show each device's build, limits and extensions")
	flags.DeviceFlags(cmd)
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	// These do nothing here, but scripts pass the same flags to every command.
	for _, name := range []string{"db", "timeout", "run-unchecked"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

func (f *devicesFlags) run(cmd *cobra.Command) error {
	devices, err := f.OpenPool(cmd.Context())
	if err != nil {
		return err
	}
	defer devices.Close()
	list := []deviceJSON{}
	for _, d := range devices.Devices() {
		list = append(list, newDeviceJSON(d.Info()))
	}
	out, empty := f.Out(cmd), devices.ErrIfEmpty()
	switch {
	case empty != nil:
		fmt.Fprintln(out, cli.Plain(empty.Error()))
	case f.JSON:
	case f.verbose:
		printDeviceDetails(out, list)
	default:
		printDeviceTable(out, list)
	}
	if empty == nil {
		printProblems(out, "Installed, but unusable:", devices.Unusable())
		printProblems(out, "To test more:", devices.Lacks())
	}
	if f.JSON {
		return cli.PrintJSON(cmd.OutOrStdout(), list)
	}
	return nil
}

type deviceJSON struct {
	drivers.Info
	Languages      []string `json:"languages"`
	Extensions     []string `json:"extensions"`
	AddressBits    int      `json:"address_bits"`
	Images         bool     `json:"images"`
	MaxGroupSize   int      `json:"max_group_size,omitempty"`
	LocalMemory    int      `json:"local_memory,omitempty"`
	ConstantMemory int      `json:"constant_memory,omitempty"`
}

func newDeviceJSON(info drivers.Info) deviceJSON {
	t := info.Target
	d := deviceJSON{
		Info: info, Extensions: append([]string{}, t.Extensions...), AddressBits: t.AddressBits, Images: t.Images,
		MaxGroupSize: t.MaxGroupSize, LocalMemory: t.LocalMemory, ConstantMemory: t.ConstantMemory,
	}
	for _, v := range t.Versions {
		d.Languages = append(d.Languages, fmt.Sprintf("%d.%d", v/100, v/10%10))
	}
	return d
}

func printDeviceTable(out io.Writer, list []deviceJSON) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tVENDOR\tVERSION\tSTANDING\tDEVICE")
	for _, d := range list {
		fmt.Fprintln(table, cli.Plain(strings.Join([]string{d.ID, string(d.Kind), d.Vendor, d.Version, string(d.Standing), stages(d.Info)}, "\t")))
	}
	table.Flush()
}

// stages is a device's name, followed by what verifies and runs its output.
func stages(info drivers.Info) string {
	text := info.Name
	for _, v := range info.Verifiers {
		text += ", verified by " + v.Name
	}
	if len(info.Runners) > 0 {
		text += ", run on " + info.Runners[0].ID
	}
	return strings.TrimPrefix(text, ", ")
}

// pipelineRows are the details of a pipeline's verifiers, runners and variants.
func pipelineRows(info drivers.Info) (rows [][2]string) {
	for _, v := range info.Verifiers {
		rows = append(rows, [2]string{"verifier", strings.TrimSuffix(strings.Join(v.Command, " ")+" ("+v.Version+")", " ()")})
	}
	for _, r := range info.Runners {
		rows = append(rows, [2]string{"runner", r.ID})
	}
	for _, axis := range info.Axes {
		var names []string
		for _, c := range axis.Choices {
			if names = append(names, c.Name); c.OptIn != "" {
				names = append(names, "(opt-in)")
			}
		}
		rows = append(rows, [2]string{axis.Name, strings.Join(names, " ")})
	}
	return rows
}

func printDeviceDetails(out io.Writer, list []deviceJSON) {
	for _, d := range list {
		limits := fmt.Sprintf("%d-bit addresses", d.AddressBits)
		if d.Runs() {
			limits += fmt.Sprintf(", groups of %d, %d KiB local, %d KiB constant", d.MaxGroupSize, d.LocalMemory>>10, d.ConstantMemory>>10)
		}
		fmt.Fprintln(out, cli.Plain(d.ID))
		for _, row := range append([][2]string{
			{"vendor", d.Vendor}, {"family", d.Family}, {"version", d.Version}, {"standing", string(d.Standing)}, {"label", d.Label}, {"build", d.Build},
			{"instance", d.Instance}, {"platform", d.Platform}, {"device", d.Name},
			{"command", strings.Join(d.Command, " ")}, {"environment", shellquote.Join(d.Env...)},
			{"OpenCL C", strings.Join(d.Languages, " ")}, {"limits", limits}, {"extensions", strings.Join(d.Extensions, " ")},
		}, pipelineRows(d.Info)...) {
			if row[1] != "" {
				fmt.Fprintf(out, "  %-12s %s\n", row[0], cli.Plain(row[1]))
			}
		}
	}
}

func printProblems(out io.Writer, heading string, unusable []pool.Unusable) {
	if len(unusable) > 0 {
		fmt.Fprintln(out, "\n"+heading)
	}
	for _, u := range unusable {
		fmt.Fprintln(out, cli.Plain("  "+u.Name+": "+u.Reason))
		if u.Remedy != "" {
			fmt.Fprintln(out, "    "+u.Remedy)
		}
	}
}
