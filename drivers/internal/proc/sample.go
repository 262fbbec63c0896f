package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

type thread struct{ pid, tid int }

// A sample is the state of a process and its descendants at one moment.
type sample struct {
	cpu      time.Duration
	memory   int64
	runnable bool // some thread is running, or waiting for a core
	held     bool // some thread is stopped, or waiting in the kernel
	threads  map[thread]time.Duration
}

func takeSample(pid int) sample {
	s := sample{threads: map[thread]time.Duration{}}
	s.add(pid)
	return s
}

// add ignores errors: processes and threads end while they are being read.
func (s *sample) add(pid int) {
	stat, err := readStat(pid)
	if err != nil {
		return
	}
	s.cpu += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
	s.memory += int64(stat.ResidentMemory())
	threads, _ := procfs.AllThreads(pid)
	for _, t := range threads {
		stat, err := t.Stat()
		if err != nil {
			continue
		}
		s.threads[thread{pid, t.PID}] = time.Duration(stat.UTime+stat.STime) * tick
		s.runnable = s.runnable || stat.State == "R"
		s.held = s.held || strings.ContainsAny(stat.State, "DTt")
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", pid, t.PID))
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				s.add(child)
			}
		}
	}
}

func readStat(pid int) (procfs.ProcStat, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return p.Stat()
}

// Memory is the resident size of the process itself, in bytes.
func (p *Process) Memory() int64 {
	stat, _ := readStat(p.pid)
	return int64(stat.ResidentMemory())
}

// MachineMemory is how many bytes this process and its children may use in all.
func MachineMemory() int64 {
	total := int64(8 << 30)
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if info, err := fs.Meminfo(); err == nil && info.MemTotalBytes != nil {
			total = int64(*info.MemTotalBytes)
		}
	}
	own, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(strings.TrimSpace(string(own)), "0::")
	dir := "/sys/fs/cgroup"
	for part := range strings.SplitSeq(group, "/") {
		dir += "/" + part
		text, _ := os.ReadFile(dir + "/memory.max")
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			total = min(total, limit)
		}
	}
	return total
}
