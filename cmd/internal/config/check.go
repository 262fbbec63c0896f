package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

// finish checks the values, compiles the rules, and anchors relative paths at dir.
func (c *Config) finish(dir string) (err error) {
	c.Triage, err = triage.NewRules(c.Rules, c.Suppressions)
	problems := []error{err, c.Webhook.check(),
		notNegative("jobs", c.Jobs), notNegative("budget.cases", c.Budget.Cases), notNegative("budget.gpu_faults", c.Budget.GPUFaults),
		notNegative("budget.gpu_workers", c.Budget.GPUWorkers), notNegative("prune.keep_hits", c.Prune.KeepHits)}
	for i := range c.Devices {
		d := &c.Devices[i]
		problems = append(problems, inTable("device", i, d.check()))
		anchorRuntime(&d.ICD, dir)
	}
	for i, compiler := range c.Compilers {
		problems = append(problems, inTable("compiler", i, compiler.check()))
		for n := range compiler.RunOn {
			anchorRuntime(&compiler.RunOn[n], dir)
		}
	}
	for i, row := range c.Current {
		problems = append(problems, inTable("current", i, checkUpkeep(row)))
	}
	for _, path := range []*string{&c.DB, &c.Hub.TokenFile, &c.Hub.Cert, &c.Hub.Key, &c.Hub.CA} {
		anchor(path, dir)
	}
	return errors.Join(problems...)
}

// anchorRuntime leaves a bare library name for the dynamic loader to find.
func anchorRuntime(icd *string, dir string) {
	if strings.Contains(*icd, "/") || strings.HasSuffix(*icd, ".icd") {
		anchor(icd, dir)
	}
}

func anchor(path *string, dir string) {
	if rest, ok := strings.CutPrefix(*path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			*path = filepath.Join(home, rest)
		}
	}
	if *path != "" && !filepath.IsAbs(*path) {
		*path = filepath.Join(dir, *path)
	}
}

func inTable(table string, i int, err error) error {
	if err != nil {
		return fmt.Errorf("%s %d: %w", table, i+1, err)
	}
	return nil
}

func notNegative(key string, n int) error {
	if n < 0 {
		return fmt.Errorf("%s is %d, but cannot be negative", key, n)
	}
	return nil
}

func (d Device) check() error {
	if d.ICD == "" {
		return errors.New("icd is missing")
	}
	return d.Env.check()
}

func (c Compiler) check() error {
	if _, err := shellquote.Split(c.Cmd); err != nil {
		return fmt.Errorf("cmd: %w", err)
	}
	if !strings.Contains(c.Cmd, "{}") {
		return errors.New("cmd must be a command line with {} where the file goes")
	}
	return c.Env.check()
}

var versionNumber = regexp.MustCompile(`^(\d+(\.\d+)*)?$`)

func checkUpkeep(row drivers.Upkeep) error {
	if _, err := regexp.Compile(row.Family); err != nil {
		return fmt.Errorf("family: %w", err)
	}
	switch {
	case row.Family == "":
		return errors.New("family is missing")
	case !versionNumber.MatchString(row.Since):
		return fmt.Errorf("since is %q, not a version such as \"22\" or \"25.2\"", row.Since)
	}
	return nil
}

func (e Env) check() error {
	for name := range e {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf("env: %q is not a variable's name", name)
		}
	}
	return nil
}

func (w Webhook) check() error {
	if !slices.Contains([]string{"", "json", "markdown", "text"}, w.Format) {
		return fmt.Errorf("webhook.format is %q, not json, markdown or text", w.Format)
	}
	// The address is a secret, so the message leaves it out.
	if u, err := url.Parse(w.URL); w.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("webhook.url is not an http or https address")
	}
	return nil
}
