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
	// runnerOnly is set for a library that is there to run a compiler's output, and is no device itself.
	runnerOnly bool
	runtimes   []*device
	worker     *worker // that loaded the library

	command  offline.Candidate
	source   Source
	runOn    []*find
	compiler *offline.Compiler
	pipeline *pipeline

	unusable, lacks []Unusable
}

func (p *Pool) discover(ctx context.Context) error {
	finds, err := p.candidates()
	if err != nil {
		return err
	}
	each(finds, func(f *find) {
		if f.library != nil {
			p.probeLibrary(ctx, f)
		} else {
			p.probeCommand(ctx, f)
		}
	})
	runtimes := nameRuntimes(finds)
	p.rank(finds)
	each(finds, func(f *find) {
		switch {
		case f.compiler == nil:
		case len(p.opts.Sources) == 0:
			p.assembleInstalled(ctx, f, runtimes)
		default:
			if err := assembleNamed(ctx, f); err != nil {
				f.pipeline, f.unusable = nil, []Unusable{{Name: f.command.Info.ID, Reason: err.Error()}}
			}
		}
	})
	p.rank(finds)
	for _, f := range finds {
		p.admit(f)
		if len(p.opts.Sources) > 0 && !f.runnerOnly && f.pipeline == nil && len(f.runtimes) == 0 {
			err = errors.Join(err, errors.New(f.unusable[0].String()))
		}
	}
	return cmp.Or(ctx.Err(), err)
}

func each(finds []*find, do func(*find)) {
	var group errgroup.Group
	group.SetLimit(max(runtime.GOMAXPROCS(0), 8))
	for _, f := range finds {
		group.Go(func() error {
			do(f)
			return nil
		})
	}
	_ = group.Wait()
}

// candidates lists what is worth probing, libraries first.
func (p *Pool) candidates() ([]*find, error) {
	var libraries, commands []*find
	if len(p.opts.Sources) == 0 {
		var installed []*library
		installed, p.unusable = installedLibraries()
		for _, l := range installed {
			libraries = append(libraries, &find{library: l})
		}
		for _, c := range offline.Installed() {
			commands = append(commands, &find{command: c})
		}
	}
	for _, s := range p.opts.Sources {
		found, command, err := s.finds()
		if err != nil {
			return nil, err
		}
		if libraries = append(libraries, found...); command != nil {
			commands = append(commands, command)
		}
	}
	ids, host := names{}, hostname()
	commands = slices.DeleteFunc(commands, func(f *find) bool {
		info := &f.command.Info
		info.ID = ids.unique(info.ID)
		info.Instance = host + "/" + info.ID
		return !p.wants(info.ID)
	})
	libraries = slices.DeleteFunc(libraries, func(l *find) bool {
		l.runnerOnly = l.runnerOnly || !p.mayWant(l.library)
		return l.runnerOnly && !slices.ContainsFunc(commands, func(c *find) bool { return p.mayRun(l, c) })
	})
	return append(libraries, commands...), nil
}

// finds returns the libraries that a source names, and its command if it has one.
func (s Source) finds() (libraries []*find, command *find, err error) {
	if i := slices.IndexFunc(s.Env, func(setting string) bool { return strings.Index(setting, "=") < 1 }); i >= 0 {
		return nil, nil, fmt.Errorf("the setting %q is not of the form K=V", s.Env[i])
	}
	switch {
	case (s.ICD == "") == (len(s.Command) == 0):
		return nil, nil, errors.New("a device needs either a runtime's library or a command")
	case s.ICD != "":
		libraries, err = s.libraries()
		return libraries, nil, err
	}
	command = &find{command: offline.Command(s.Command), source: s}
	s.apply(&command.command.Info)
	command.command.Info.Env = s.Env
	if len(s.Verify)+len(s.RunOn) > 0 && !command.command.WritesOutput() {
		return nil, nil, fmt.Errorf("%s: to verify or run its output, put {out} in its command where the output's name goes", command.command.Info.ID)
	}
	for _, icd := range s.RunOn {
		found, err := Source{ICD: icd, Env: s.Env}.libraries()
		if err != nil {
			return nil, nil, fmt.Errorf("the runner: %w", err)
		}
		for _, f := range found {
			f.runnerOnly = true
		}
		command.runOn = append(command.runOn, found...)
	}
	return command.runOn, command, nil
}

func (s Source) libraries() (finds []*find, err error) {
	found, err := librariesOf(s)
	if err != nil {
		return nil, fmt.Errorf("finding an OpenCL runtime: %w", err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no .icd file", s.ICD)
	}
	for _, l := range found {
		finds = append(finds, &find{library: l})
	}
	return finds, nil
}

// mayRun tells from a library's name alone whether it could be a runner for a command.
func (p *Pool) mayRun(l, command *find) bool {
	name := productOf(l.library).name
	switch family := command.command.Info.Family; {
	case len(p.opts.Sources) > 0:
		return slices.Contains(command.runOn, l)
	case family == offline.PTX:
		return name == "nvidia"
	default:
		return family == offline.SPIRV && !slices.Contains([]string{"nvidia", "oclgrind", "clover"}, name)
	}
}

// nameRuntimes gives each runtime's device an id of its own, and lists them.
func nameRuntimes(finds []*find) (all []*device) {
	devices, runners := names{}, names{}
	for _, f := range finds {
		ids := devices
		if f.runnerOnly {
			ids = runners
		}
		for _, d := range f.runtimes {
			d.info.ID = ids.unique(d.info.ID)
			d.info.Instance = hostname() + "/" + cmp.Or(d.info.Instance, d.info.ID)
		}
		all = append(all, f.runtimes...)
	}
	return all
}

// rank gives each device its standing among the others, and marks those that the user singled out.
// A filter such as "clang", which takes in a current device, does not single out the old ones with it.
func (p *Pool) rank(finds []*find) {
	var infos []*drivers.Info
	for _, f := range finds {
		for _, d := range f.runtimes {
			infos = append(infos, &d.info)
		}
		if f.pipeline != nil {
			infos = append(infos, &f.pipeline.info)
		}
	}
	builds := make([]drivers.Info, len(infos))
	for i, info := range infos {
		builds[i] = *info
	}
	for i, standing := range drivers.Standings(builds, p.opts.Upkeep) {
		infos[i].Standing = standing
	}
	for _, info := range infos {
		info.Named = len(p.opts.Sources) > 0 || slices.ContainsFunc(p.opts.Keep, func(text string) bool {
			return within(info.ID, text) && !slices.ContainsFunc(infos, func(other *drivers.Info) bool {
				return other.Standing == drivers.Current && within(other.ID, text)
			})
		})
	}
}

func within(id, text string) bool {
	return strings.Contains(strings.ToLower(id), strings.ToLower(text))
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
	matches := func(text string) bool { return within(id, text) }
	if (len(p.opts.Keep) == 0 || slices.ContainsFunc(p.opts.Keep, matches)) && !slices.ContainsFunc(p.opts.Skip, matches) {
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

func (p *Pool) host() offline.Host {
	host := offline.Host{Supervisor: p.supervisor, Symbols: &p.symbols, Memory: p.memory}
	if len(p.opts.Sources) > 0 {
		host.Memory = p.commandMemory
	}
	return host
}

func (p *Pool) probeCommand(ctx context.Context, f *find) {
	var err error
	if f.compiler, err = f.command.Open(ctx, p.host()); err != nil {
		f.unusable = []Unusable{{f.command.Info.ID, err.Error(), f.command.Remedy}}
	}
}

func (p *Pool) probeLibrary(ctx context.Context, f *find) {
	l := f.library
	w, r, err := p.startWorker(ctx, l, drivers.Experiment{})
	if err != nil {
		if l.preload = l.sanitizerRuntime(ctx, err); l.preload != "" {
			w, r, err = p.startWorker(ctx, l, drivers.Experiment{})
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
		d := &device{pool: p, library: l, index: i, info: describe(desc, l), formats: desc.Formats, pace: proc.QuickPace()}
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
func (p *Pool) admit(f *find) {
	if !f.runnerOnly {
		p.unusable = append(p.unusable, f.unusable...)
	}
	if f.pipeline != nil {
		p.devices = append(p.devices, f.pipeline)
		if s := f.pipeline.info.Standing; s == drivers.Current || s == drivers.Outdated {
			p.lacks = append(p.lacks, f.lacks...)
		}
	}
	for _, d := range f.runtimes {
		if !f.runnerOnly && p.wants(d.info.ID) {
			p.devices = append(p.devices, d)
		}
	}
	if f.worker == nil {
		return
	}
	wanted := func(d *device) bool { return slices.Contains(p.devices, drivers.Device(d)) }
	if i := slices.IndexFunc(f.runtimes, wanted); i >= 0 {
		f.worker.device = f.runtimes[i]
		p.idle.put(f.worker)
	} else {
		f.worker.close()
	}
}
