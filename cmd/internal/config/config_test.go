package config

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.toml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheManualsExample(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(string(page))[1]
	path := save(t, "\ufeff"+strings.ReplaceAll(example, "\n", "\r\n"))
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if c.DB != filepath.Join(filepath.Dir(path), "nightly.db") || c.Budget.For.Duration != 8*time.Hour || c.Prune.MaxAge.Duration != 90*24*time.Hour {
		t.Errorf("got %+v", c)
	}
	if env := c.Devices[0].Env.List(); !slices.Equal(env, []string{"LD_LIBRARY_PATH=/opt/mesa-main/lib", "RUSTICL_ENABLE=llvmpipe"}) {
		t.Errorf("env %q", env)
	}
	sign := func(family, log string) triage.Identity {
		return c.Triage.Sign(triage.Evidence{Kind: corpus.Crash, Family: family, Outcome: drivers.Outcome{Log: log}})
	}
	if id := sign("aoc", "FATAL: router gave up at node 12"); id.Title != "The router gave up" || id.Advice == "" {
		t.Errorf("the rule gives %+v", id)
	}
	if id := sign("oclgrind", "OCLGRIND FATAL ERROR\nUndefined external function: llvm.fshl.i32"); !id.Suppressed {
		t.Errorf("not suppressed: %+v", id)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"jbos = 1":                          `c.toml:1: unknown key "jbos"; the keys there are budget, compiler, current, db,`,
		"[[device]]\nicd = 'a'\nlable = ''": `c.toml:3: unknown key "device.lable"; the keys there are env, icd, label,`,
		"[[rule]]\nmatch = 'a'\ntitel = ''": `unknown key "rule.titel"; the keys there are advice,`,
		"[bugdet]\nfor = '1h'":              `c.toml:1: unknown key "bugdet"`,
		"\njobs = 'two'":                    "c.toml:2: jobs must be a whole number without quotes, as in jobs = 4",
		"only_devices = 'a'":                `c.toml:1: only_devices must be a list of texts, as in only_devices = ["one", "two"]`,
		"budget = 3":                        "c.toml:1: budget must be a table, which starts with the line [budget]",
		"device = 'a'":                      "c.toml:1: device must be tables, each of which starts with the line [[device]]",
		"[[device]]\nenv = ['A=b']":         `c.toml:2: device.env must be a table of texts`,
		"[[device]]\nenv.A = 1":             `c.toml:2: device.env.A must be text in quotes`,
		"[budget]\nfor = true":              "c.toml:2: budget.for must be a duration",
		"[budget]\nfor = 1.5":               "c.toml:2: budget.for must be a duration",
		"timeout = \"\\u0041\"":             "c.toml:1: timeout must be a duration",
		"timeout = 08:00:00":                "c.toml:1: timeout must be a duration",
		"jobs = -1":                         "jobs is -1",
		"timeout = 'soon'":                  "c.toml:1: timeout must be a duration",
		"timeout = 20":                      `c.toml:1: timeout must be a duration in quotes, such as "90s", "8h" or "30d", as in timeout = "20s"`,
		"[[device]]\nlabel = 'a'":           "device 1: icd is missing",
		"[[compiler]]\ncmd = 'cc'":          "compiler 1: cmd must",
		"[[suppress]]\nmatch = '('":         "suppression 1: match",
		"[webhook]\nurl = 'file:///x'":      "webhook.url",
		"[webhook]\nformat = 'xml'":         "webhook.format",
	} {
		if _, err := Load(save(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyTheDefaultFileMayBeMissing(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("CLFUZZ_CONFIG", "")
	if _, err := Load(""); err != nil {
		t.Error(err)
	}
	t.Setenv("CLFUZZ_CONFIG", filepath.Join(t.TempDir(), "none.toml"))
	if _, err := Load(""); err == nil {
		t.Error("a missing $CLFUZZ_CONFIG was passed over")
	}
}
