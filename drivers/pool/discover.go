package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
	"github.com/clfuzz/clfuzz/drivers/internal/offline"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// A find is a library or a command, and then what probing it showed.
type find struct {
	library *library
	command offline.Candidate

	runtimes []*device
	worker   *worker // that loaded the library
	compiler drivers.Device
	unusable []Unusable
}

func (p *Pool) discover(ctx context.Context) error {
	finds, err := p.candidates()
	if err != nil {
		return err
	}
	var probes errgroup.Group
	probes.SetLimit(max(runtime.GOMAXPROCS(0), 8))
	for _, f := range finds {
		probes.Go(func() error {
			if f.library != nil {
				p.probeLibrary(ctx, f)
			} else {
				p.probeCommand(ctx, f)
			}
			return nil
		})
	}
	_ = probes.Wait()
	ids := names{}
	for _, f := range finds {
		p.admit(f, ids)
		if len(p.opts.Sources) > 0 && f.compiler == nil && len(f.runtimes) == 0 {
			err = errors.Join(err, errors.New(f.unusable[0].String()))
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// candidates lists what is worth probing, libraries first.
func (p *Pool) candidates() ([]*find, error) {
	var libraries []*library
	var commands []offline.Candidate
	if len(p.opts.Sources) == 0 {
		libraries, p.unusable = installedLibraries()
		commands = offline.Installed()
	}
	for _, s := range p.opts.Sources {
		if i := slices.IndexFunc(s.Env, func(setting string) bool { return strings.Index(setting, "=") < 1 }); i >= 0 {
			return nil, fmt.Errorf("the setting %q is not of the form K=V", s.Env[i])
		}
		switch {
		case (s.ICD == "") == (len(s.Command) == 0):
			return nil, errors.New("a device needs either a runtime's library or a command")
		case s.ICD == "":
			c := offline.Command(s.Command)
			s.apply(&c.Info)
			c.Info.Env = s.Env
			commands = append(commands, c)
		default:
			found, err := librariesOf(s)
			if err != nil {
				return nil, fmt.Errorf("finding an OpenCL runtime: %w", err)
			}
			if len(found) == 0 {
				return nil, fmt.Errorf("%s holds no .icd file", s.ICD)
			}
			libraries = append(libraries, found...)
		}
	}
	var finds []*find
	for _, l := range libraries {
		if p.mayWant(l) {
			finds = append(finds, &find{library: l})
		}
	}
	ids, host := names{}, hostname()
	for _, c := range commands {
		c.Info.ID = ids.unique(c.Info.ID)
		if c.Info.Instance = host + "/" + c.Info.ID; p.wants(c.Info.ID) {
			finds = append(finds, &find{command: c})
		}
	}
	return finds, nil
}

func hostname() string {
	host, _ := os.Hostname()
	return cmp.Or(host, "localhost")
}

// names hands out ids that differ.
type names map[string]bool

func (taken names) unique(id string) string {
	name := id
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(id, "-", n)
	}
	taken[name] = true
	return name
}

// wants applies the filters, and notes what they leave out.
func (p *Pool) wants(id string) bool {
	within := func(text string) bool { return strings.Contains(strings.ToLower(id), strings.ToLower(text)) }
	if (len(p.opts.Keep) == 0 || slices.ContainsFunc(p.opts.Keep, within)) && !slices.ContainsFunc(p.opts.Skip, within) {
		return true
	}
	p.filtered = append(p.filtered, id)
	return false
}

// startsID matches the words that only start an id, and so say which compiler is meant.
var startsID = regexp.MustCompile(`pocl|rusticl|clover|oclgrind|nvidia|intel|clang|ocloc`)

// mayWant tells from a library's name alone whether the filters could let one of its devices through.
func (p *Pool) mayWant(l *library) bool {
	name := productOf(l).name
	if name == "" || len(p.opts.Sources) > 0 {
		return true
	}
	possible := func(text string) bool { return cmp.Or(startsID.FindString(strings.ToLower(text)), name) == name }
	covers := func(text string) bool { return strings.Contains(name, strings.ToLower(text)) }
	if (len(p.opts.Keep) == 0 || slices.ContainsFunc(p.opts.Keep, possible)) && !slices.ContainsFunc(p.opts.Skip, covers) {
		return true
	}
	p.filtered = append(p.filtered, name)
	return false
}

func (p *Pool) probeCommand(ctx context.Context, f *find) {
	host := offline.Host{Supervisor: p.supervisor, Symbols: &p.symbols, Memory: p.memory}
	if len(p.opts.Sources) > 0 {
		host.Memory = p.commandMemory
	}
	var err error
	if f.compiler, err = f.command.Open(ctx, host); err != nil {
		f.unusable = []Unusable{{f.command.Info.ID, err.Error(), f.command.Remedy}}
	}
}

func (p *Pool) probeLibrary(ctx context.Context, f *find) {
	l := f.library
	w, r, err := p.startWorker(ctx, l)
	if err != nil {
		if l.preload = l.sanitizerRuntime(ctx, err); l.preload != "" {
			w, r, err = p.startWorker(ctx, l)
		}
	}
	name := filepath.Base(l.path)
	if err != nil {
		f.unusable = []Unusable{{Name: name, Reason: strings.TrimPrefix(err.Error(), l.path+": ")}}
		if r.Refusal != nil {
			f.unusable[0].Reason, f.unusable[0].Remedy = "the runtime finds no device: "+err.Error(), productOf(l).remedy
		}
		return
	}
	f.worker = w
	if len(r.Devices) == 0 {
		f.unusable = []Unusable{{name, "the runtime finds no device", productOf(l).remedy}}
	}
	self, _ := os.Executable()
	files := slices.DeleteFunc(native.ParseMaps(r.Maps).Paths(), func(path string) bool {
		return strings.HasPrefix(path, self) || strings.HasPrefix(path, "/dev/")
	})
	for i, desc := range r.Devices {
		d := &device{pool: p, library: l, index: i, info: describe(desc, l), pace: proc.QuickPace()}
		l.source.apply(&d.info)
		if desc.Unusable != "" {
			f.unusable = append(f.unusable, Unusable{Name: d.info.ID, Reason: desc.Unusable})
			continue
		}
		d.info.Build = native.Digest([]string{d.info.Version, d.info.Label}, files)
		if d.info.GPU {
			d.info.Instance = desc.Card
		}
		f.runtimes = append(f.runtimes, d)
	}
}

// admit adds a find's devices to the pool. The worker that probed a library serves the first of them.
func (p *Pool) admit(f *find, ids names) {
	p.unusable = append(p.unusable, f.unusable...)
	if f.compiler != nil {
		p.devices = append(p.devices, f.compiler)
	}
	w := f.worker
	for _, d := range f.runtimes {
		d.info.ID = ids.unique(d.info.ID)
		d.info.Instance = hostname() + "/" + cmp.Or(d.info.Instance, d.info.ID)
		if !p.wants(d.info.ID) {
			continue
		}
		p.devices = append(p.devices, d)
		if w != nil {
			w.device = d
			p.idle.put(w)
			w = nil
		}
	}
	if w != nil {
		w.close()
	}
}
