// Package config reads clfuzz's TOML file. It refuses what it does not
// understand, so that a misspelt key cannot pass for a setting. Flags override the file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

// Config is the file's content. A zero value leaves the choice to the command.
type Config struct {
	// Path is the file that was read, or "" if there is none.
	Path string `toml:"-"`

	DB      string   `toml:"db"`
	Jobs    int      `toml:"jobs"`
	Timeout Duration `toml:"timeout"`
	Only    []string `toml:"only_devices"`
	Skip    []string `toml:"skip_devices"`

	Devices   []Device         `toml:"device"`
	Compilers []Compiler       `toml:"compiler"`
	Current   []drivers.Upkeep `toml:"current"`
	Budget    Budget           `toml:"budget"`
	Prune     Prune            `toml:"prune"`
	Webhook   Webhook          `toml:"webhook"`
	Hub       Hub              `toml:"hub"`

	Rules        []triage.Rule        `toml:"rule"`
	Suppressions []triage.Suppression `toml:"suppress"`
	// Triage is Rules and Suppressions, compiled.
	Triage *triage.Rules `toml:"-"`
}

// A Device is a runtime, as with --icd.
type Device struct {
	ICD    string `toml:"icd"`
	Name   string `toml:"name"`
	Env    Env    `toml:"env"`
	Label  string `toml:"label"`
	Vendor string `toml:"vendor"`
}

// A Compiler is an offline compiler, as with --cmd.
type Compiler struct {
	Cmd    string   `toml:"cmd"`
	Verify []string `toml:"verify"`
	RunOn  []string `toml:"run_on"`
	Name   string   `toml:"name"`
	Env    Env      `toml:"env"`
	Label  string   `toml:"label"`
	Vendor string   `toml:"vendor"`
}

// Env is the environment variables of one device.
type Env map[string]string

// List returns the variables as K=V, sorted.
func (e Env) List() []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(e)) {
		list = append(list, key+"="+e[key])
	}
	return list
}

// Budget bounds a campaign.
type Budget struct {
	For   Duration `toml:"for"`
	Cases int      `toml:"cases"`
	// Reduce is the time for one reduction.
	Reduce Duration `toml:"reduce"`
	// GPUFaults and GPUWorkers are for each card.
	GPUFaults      int  `toml:"gpu_faults"`
	GPUWorkers     int  `toml:"gpu_workers"`
	ReduceGPUHangs bool `toml:"reduce_gpu_hangs"`
}

// Prune says which hits of a bug are kept beside its reproducers.
type Prune struct {
	KeepHits int      `toml:"keep_hits"`
	MaxAge   Duration `toml:"max_age"`
}

// Webhook is where a night's summary is posted.
type Webhook struct {
	URL string `toml:"url"`
	// Format is "json", the default, "markdown" or "text".
	Format string `toml:"format"`
}

// Hub holds the settings of "clfuzz hub" and "clfuzz agent".
type Hub struct {
	// URL is the NATS server that an agent joins, and that a hub uses in place of its own.
	URL       string `toml:"url"`
	Listen    string `toml:"listen"`
	Dashboard string `toml:"dashboard"`
	TokenFile string `toml:"token_file"`
	Cert      string `toml:"cert"`
	Key       string `toml:"key"`
	CA        string `toml:"ca"`
}

// Load reads a configuration. With no path it reads $CLFUZZ_CONFIG, or else
// clfuzz/config.toml under $XDG_CONFIG_HOME, which need not exist.
func Load(path string) (*Config, error) {
	path = cmp.Or(path, os.Getenv("CLFUZZ_CONFIG"))
	optional := path == ""
	if optional {
		dir, err := os.UserConfigDir()
		if err != nil {
			return &Config{}, nil //nolint:nilerr // with no home there is no default file
		}
		path = filepath.Join(dir, "clfuzz", "config.toml")
	}
	text, err := corpus.ReadText(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	c := &Config{Path: path}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c); err != nil {
		return nil, describe(path, err)
	}
	if err := c.finish(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// describe gives a decoder's error its line and key.
func describe(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			all = append(all, fmt.Errorf("%s:%d: unknown key %q; the keys there are %s", path, line, strings.Join(e.Key(), "."), keysNear(e.Key())))
		}
		return errors.Join(all...)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		if want := wanted(e.Key()); want != "" && wrongType.MatchString(e.Error()) {
			return fmt.Errorf("%s:%d: %s must be %s", path, line, strings.Join(e.Key(), "."), want)
		}
		return fmt.Errorf("%s:%d: %s\n%s", path, line, strings.TrimPrefix(e.Error(), "toml: "), e.String())
	}
	return fmt.Errorf("%s: %w", path, err)
}

// wrongType matches the decoder's messages for a value of another type than its key's.
var wrongType = regexp.MustCompile(`^toml: cannot (decode|store) |is not a duration`)

// wanted says what a key takes, with an example. It is empty for an unknown key.
func wanted(key []string) string {
	t := reflect.TypeFor[Config]()
	for _, part := range key {
		if t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
		} else if t.Kind() != reflect.Struct {
			return ""
		} else if t = fieldsOf(t)[part]; t == nil {
			return ""
		}
	}
	if len(key) == 0 {
		return ""
	}
	example := map[reflect.Kind]string{
		reflect.Int:    "a whole number without quotes, as in %s = 4",
		reflect.Bool:   "true or false, as in %s = true",
		reflect.String: `text in quotes, as in %s = "text"`,
		reflect.Slice:  `a list of texts, as in %s = ["one", "two"]`,
		reflect.Map:    `a table of texts, as in %s = { NAME = "value" }`,
		reflect.Struct: "a table, which starts with the line [%s]",
	}[t.Kind()]
	switch {
	case t == reflect.TypeFor[Duration]():
		example = `a duration in quotes, such as "90s", "8h" or "30d", as in %s = "20s"`
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct:
		example = "tables, each of which starts with the line [[%s]]"
	}
	return strings.Replace(example, "%s", key[len(key)-1], 1)
}

// keysNear lists the keys of the innermost known table on the way to a key.
func keysNear(key []string) string {
	table := reflect.TypeFor[Config]()
	for _, part := range key {
		inner, ok := fieldsOf(table)[part]
		if ok && inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if !ok || inner.Kind() != reflect.Struct {
			break
		}
		table = inner
	}
	return strings.Join(slices.Sorted(maps.Keys(fieldsOf(table))), ", ")
}

func fieldsOf(table reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for f := range table.Fields() {
		fields[cmp.Or(f.Tag.Get("toml"), strings.ToLower(f.Name))] = f.Type
	}
	delete(fields, "-")
	return fields
}
