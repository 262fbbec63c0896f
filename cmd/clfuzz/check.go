package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func init() { register(checkCommand) }

type checkFlags struct {
	cli.Settings
	referenceOnly, syntaxOnly bool
	save                      string
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE|DIR",
		Short: "Say whether a failure is the kernel's fault or the compiler's",
		Long: `Check runs a kernel on the reference, which detects undefined behaviour, and on
every device. Without a header, the launch and inputs come from flags or are guessed.
Given a directory, such as one that capture wrote, it judges every case in it.

Exit status: 0 if all is well, 1 for a compiler's fault, 3 for the kernel's,
4 if nothing could judge it, and 2 for a usage or set-up error.`,
		Example: `  clfuzz check k.cl
  clfuzz check k.cl --kernel sum --global 64 --local 16 --arg '0=1,2*64' --arg 1=local:64
  clfuzz check capture --device pocl`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().BoolVar(&flags.referenceOnly, "reference-only", false, "start no device")
	cmd.Flags().BoolVar(&flags.syntaxOnly, "syntax-only", false, "only preprocess, parse and type-check")
	cmd.Flags().StringVar(&flags.save, "save", "", "write the case, with its launch, inputs and right outputs, to a new `file`")
	cmd.MarkFlagsMutuallyExclusive("syntax-only", "save")
	flags.CaseFlags(cmd)
	flags.LimitFlags(cmd)
	flags.DeviceFlags(cmd)
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	// Check stores nothing, but scripts pass --db to every command.
	_ = cmd.Flags().MarkHidden("db")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return f.checkDir(cmd, path)
	}
	lab, stop, err := f.openLab(cmd.Context())
	if err != nil {
		return err
	}
	defer stop()
	exam, err := f.examine(cmd, lab, path)
	if err != nil {
		return err
	}
	cli.PrintExam(f.Out(cmd), exam)
	if f.save != "" {
		if err := saveCase(f.save, exam); err != nil {
			return err
		}
		fmt.Fprintln(f.Out(cmd), "Saved the case as", cli.Plain(f.save))
	}
	if f.JSON {
		if err := cli.PrintJSON(cmd.OutOrStdout(), newCheckJSON(exam)); err != nil {
			return err
		}
	}
	return cli.Exit(cli.ExitStatus(exam.Verdict))
}

func (f *checkFlags) openLab(ctx context.Context) (*diagnose.Lab, func(), error) {
	if f.referenceOnly || f.syntaxOnly {
		return &diagnose.Lab{Reference: f.ReferenceOptions()}, func() {}, nil
	}
	lab, stop, err := f.OpenLab(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nWith --reference-only, check needs no device", err)
	}
	return lab, stop, nil
}

func (f *checkFlags) typeCheck(path string) (*diagnose.Exam, error) {
	c, err := f.ReadCase(path)
	if err != nil {
		return nil, err
	}
	program := reference.Load(c, corpus.DefaultTarget(), reference.Options{})
	if program.Missing {
		return nil, errors.New(program.Message)
	}
	j := program.Judgement
	if j.Verdict == corpus.OK {
		j.Message = "The program is valid; nothing was run."
	}
	return &diagnose.Exam{Case: c, Judgement: j, Verdict: j.Verdict, Message: j.Message}, nil
}

func (f *checkFlags) examine(cmd *cobra.Command, lab *diagnose.Lab, path string) (*diagnose.Exam, error) {
	if f.syntaxOnly {
		return f.typeCheck(path)
	}
	plan, err := f.LoadCase(cmd.Context(), path, lab)
	if err != nil {
		return nil, err
	}
	for _, remark := range plan.Remarks {
		fmt.Fprintln(f.Out(cmd), cli.Plain(remark))
	}
	exam, err := lab.Examine(cmd.Context(), plan.Case)
	if err != nil {
		return nil, err
	}
	exam.Judgement.Warnings = append(exam.Judgement.Warnings, plan.Warnings...)
	lab.TryOptDisable(cmd.Context(), exam)
	return exam, cmd.Context().Err()
}

func saveCase(path string, exam *diagnose.Exam) error {
	c := exam.Case.Clone()
	if exam.Judgement.Verdict == corpus.OK {
		reference.FillWant(c, exam.Judgement)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		_, err = file.Write(c.Marshal())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("saving the case: %w", err)
	}
	return nil
}

type checkJSON struct {
	Verdict   corpus.Verdict    `json:"verdict"`
	Message   string            `json:"message"`
	Reference corpus.Verdict    `json:"reference"`
	Warnings  []string          `json:"warnings"`
	Devices   []checkDeviceJSON `json:"devices"`
}

type checkDeviceJSON struct {
	ID        string         `json:"id"`
	Verdict   corpus.Verdict `json:"verdict"`
	Signature string         `json:"signature"`
	Message   string         `json:"message"`
}

func newCheckJSON(exam *diagnose.Exam) checkJSON {
	out := checkJSON{
		Verdict: exam.Verdict, Message: exam.Message, Reference: exam.Judgement.Verdict,
		Warnings: append([]string{}, exam.Judgement.Warnings...), Devices: []checkDeviceJSON{},
	}
	for _, row := range exam.Trials {
		out.Devices = append(out.Devices, checkDeviceJSON{
			ID: row.Device.Info().ID, Verdict: row.Result.Verdict, Signature: row.Result.Signature,
			Message: strings.Join(cli.Details(row, exam.Judgement.Verdict), "\n"),
		})
	}
	return out
}
