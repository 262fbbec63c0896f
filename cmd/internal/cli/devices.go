package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/config"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

// DeviceFlags adds the flags that choose devices and bound their use.
func (s *Settings) DeviceFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&s.keep, "device", nil, "use only the devices whose id contains `text` (repeats)")
	f.StringArrayVar(&s.skip, "skip-device", nil, "drop the devices whose id contains `text` (repeats)")
	f.StringArrayVar(&s.icds, "icd", nil, "use the runtime at `path`, a library or .icd file, in place of those installed (repeats)")
	f.StringArrayVar(&s.commands, "cmd", nil, "use this offline compiler's `command`; {} is the file, {options} the build options, {out} its output (repeats)")
	f.StringArrayVar(&s.verifiers, "verify", nil, "check the {out} of each --cmd with this `command` (repeats)")
	f.StringArrayVar(&s.runOn, "run-on", nil, "run the {out} of each --cmd on the runtime at `path`; a second one helps to tell whose fault a wrong answer is")
	f.StringArrayVar(&s.env, "env", nil, "set `K=V` for the devices given by --icd or --cmd (repeats)")
	f.Var(once{&s.label}, "label", "`text` that tells this build of an --icd or --cmd from others")
	f.Var(once{&s.vendor}, "vendor", "the `name` of whoever maintains an --icd or --cmd")
	f.IntVar(&s.Jobs, "jobs", 0, "run `N` compilers at once (default: all cores)")
	DurationFlag(cmd, &s.Timeout, "timeout", 0, "the limit for one run, as in 20s (default: follows the measured speed)")
	f.BoolVar(&s.runUnchecked, "run-unchecked", false, "let a GPU run kernels that the reference has not shown to be defined")
	s.configFlag(cmd)
}

// once is a flag that describes every --icd and --cmd, and so must not seem to pair up with them.
type once struct{ value *string }

func (o once) String() string { return *o.value }
func (o once) Type() string   { return "string" }

func (o once) Set(text string) error {
	if *o.value != "" && *o.value != text {
		return errors.New("it holds for every --icd and --cmd; to give each its own, use the configuration file")
	}
	*o.value = text
	return nil
}

// OpenPool finds the devices. There may be none.
func (s *Settings) OpenPool(ctx context.Context) (*pool.Pool, error) {
	conf, err := s.Config()
	switch {
	case err != nil:
		return nil, err
	case s.Jobs < 0:
		return nil, errors.New("--jobs cannot be negative")
	}
	s.Jobs = cmp.Or(s.Jobs, conf.Jobs, runtime.GOMAXPROCS(0))
	s.Timeout = cmp.Or(s.Timeout, conf.Timeout.Duration)
	options := pool.Options{Keep: s.keep, Skip: s.skip, Jobs: s.Jobs, Upkeep: conf.Current}
	if options.Sources, err = s.flagSources(); err != nil {
		return nil, err
	}
	if options.Sources == nil {
		if options.Sources, err = configSources(conf); err != nil {
			return nil, err
		}
		if s.keep == nil && s.skip == nil {
			options.Keep, options.Skip = conf.Only, conf.Skip
		}
	}
	return pool.Open(ctx, options)
}

func (s *Settings) flagSources() ([]pool.Source, error) {
	for _, pair := range s.env {
		if key, _, ok := strings.Cut(pair, "="); !ok || key == "" {
			return nil, fmt.Errorf("--env %s: write K=V", pair)
		}
	}
	var sources []pool.Source
	for _, icd := range s.icds {
		sources = append(sources, pool.Source{ICD: icd, Env: s.env, Label: s.label, Vendor: s.vendor})
	}
	for _, line := range s.commands {
		source, err := withCommands(pool.Source{RunOn: s.runOn, Env: s.env, Label: s.label, Vendor: s.vendor}, line, s.verifiers)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	if s.commands == nil && (s.verifiers != nil || s.runOn != nil) {
		return nil, errors.New("--verify and --run-on take the output of a --cmd, and none was given")
	}
	if sources == nil && (s.env != nil || s.label != "" || s.vendor != "") {
		return nil, errors.New("--env, --label and --vendor describe a device given by --icd or --cmd, and none was given")
	}
	return sources, nil
}

func configSources(conf *config.Config) ([]pool.Source, error) {
	var sources []pool.Source
	for _, d := range conf.Devices {
		sources = append(sources, pool.Source{ICD: d.ICD, Env: d.Env.List(), Label: d.Label, Vendor: d.Vendor, Name: d.Name})
	}
	for _, c := range conf.Compilers {
		source, err := withCommands(pool.Source{RunOn: c.RunOn, Env: c.Env.List(), Label: c.Label, Vendor: c.Vendor, Name: c.Name}, c.Cmd, c.Verify)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// withCommands gives a source the command lines of its compiler and its verifiers.
func withCommands(s pool.Source, compiler string, verifiers []string) (_ pool.Source, err error) {
	for _, line := range verifiers {
		words, err := splitCommand(line)
		if err != nil {
			return s, err
		}
		s.Verify = append(s.Verify, words)
	}
	s.Command, err = splitCommand(compiler)
	return s, err
}

func splitCommand(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the command %q: %w", line, err)
	case len(words) == 0:
		return nil, errors.New("a command is empty")
	}
	return words, nil
}

// OpenLab finds the devices, and says what to install if there are none.
// The function that it returns stops their workers.
func (s *Settings) OpenLab(ctx context.Context) (*diagnose.Lab, func(), error) {
	devices, err := s.OpenPool(ctx)
	if err != nil {
		return nil, nil, err
	}
	closePool := func() { _ = devices.Close() }
	if err := devices.ErrIfEmpty(); err != nil {
		closePool()
		return nil, nil, err
	}
	lab := &diagnose.Lab{
		Devices: devices.Devices(), Jobs: s.Jobs, Timeout: s.Timeout, Patience: s.Timeout,
		RunUnchecked: s.runUnchecked, Reference: s.ReferenceOptions(), Triage: s.config.Triage,
	}
	return lab, closePool, nil
}
