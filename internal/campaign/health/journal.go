package health

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// A journal has a file, a slot, for each launch in progress. A slot is empty
// between launches and locked while its process lives, so a full one without a
// lock is a launch that never ended.
type journal struct {
	launches, suspects string // directories

	mu   sync.Mutex
	free []*slot
}

type slot struct {
	file *os.File
	path string
}

func newJournal(dir string) *journal {
	// A cluster's machines may share the directory, but not their locks.
	host, _ := os.Hostname()
	return &journal{launches: filepath.Join(dir, "launches", host), suspects: filepath.Join(dir, "suspects")}
}

// begin returns once the launch is on the disk.
func (j *journal) begin(s Suspect) (*slot, error) {
	slot, err := j.take()
	if err != nil {
		return nil, err
	}
	if err := write(slot.file, s); err != nil {
		j.end(slot)
		return nil, err
	}
	return slot, nil
}

func write(f *os.File, s Suspect) error {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(s); err != nil {
		return err
	}
	if _, err := f.WriteAt(b.Bytes(), 0); err != nil {
		return err
	}
	return f.Sync()
}

// end does not wait for the disk: at worst, a power cut makes a suspect of a harmless case.
func (j *journal) end(slots ...*slot) {
	for _, s := range slots {
		_ = s.file.Truncate(0)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.free = append(j.free, slots...)
}

func (j *journal) take() (*slot, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if n := len(j.free); n > 0 {
		s := j.free[n-1]
		j.free = j.free[:n-1]
		return s, nil
	}
	f, err := create(j.launches)
	if err != nil {
		return nil, err
	}
	// It gets the name that recover looks for only once it is locked.
	s := &slot{f, f.Name() + ".launch"}
	_ = unix.Flock(int(f.Fd()), unix.LOCK_EX) // some network file systems have no locks
	if err := publish(f, s.path); err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

func create(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, "")
}

// publish renames a file, and waits until the new name is on the disk.
func publish(f *os.File, path string) error {
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = dir.Sync() // not every file system can
	return nil
}

func (j *journal) suspectPath(s Suspect) string { return filepath.Join(j.suspects, s.Key+".suspect") }

// keep stores a suspect for good.
func (j *journal) keep(s Suspect) error {
	f, err := create(j.suspects)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f, s); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return publish(f, j.suspectPath(s))
}

// recover keeps the launches that dead processes left, and returns every suspect.
func (j *journal) recover() ([]Suspect, error) {
	for _, path := range files(j.launches, ".launch") {
		if err := j.adopt(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	var suspects []Suspect
	for _, path := range files(j.suspects, ".suspect") {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if s, ok := read(bytes.NewReader(data)); ok {
			suspects = append(suspects, s)
		}
	}
	return suspects, nil
}

func (j *journal) adopt(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return nil
	}
	// A torn entry never reached the disk, and so was never launched.
	if s, ok := read(f); ok {
		if err := j.keep(s); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

func read(r io.Reader) (s Suspect, ok bool) {
	err := gob.NewDecoder(r).Decode(&s)
	return s, err == nil && s.Case != nil && s.Key == Key(s.Case)
}

func files(dir, extension string) []string {
	entries, _ := os.ReadDir(dir) // missing until the first launch
	var paths []string
	for _, e := range entries {
		if filepath.Ext(e.Name()) == extension {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

func (j *journal) close() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, s := range j.free {
		err = errors.Join(err, os.Remove(s.path), s.file.Close())
	}
	j.free = nil
	return err
}
