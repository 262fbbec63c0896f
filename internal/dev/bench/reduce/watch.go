package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A measure is what one tool spent on one case, and what it came to.
type measure struct {
	tests, tokens int
	wall, cpu     time.Duration
	stopped       bool
}

// watch runs a command, and stops it when ctx ends or it has used a CPU time; 0 sets no limit.
func watch(ctx context.Context, cmd *exec.Cmd, limit time.Duration) (measure, error) {
	start := time.Now()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return measure{}, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	var m measure
	for tick := time.Tick(time.Second); ; {
		select {
		case err := <-done:
			m.wall, m.cpu = time.Since(start), max(m.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			if m.stopped {
				err = nil
			}
			return m, err
		case <-tick:
			m.cpu = max(m.cpu, treeTime(strconv.Itoa(cmd.Process.Pid)))
			if ctx.Err() != nil || limit > 0 && m.cpu >= limit {
				m.stopped = true
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			}
		}
	}
}

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// treeTime is the CPU time of a process and its descendants, those that have ended included.
func treeTime(pid string) time.Duration {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0
	}
	var sum time.Duration
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, field := range fields[11:15] { // utime, stime, cutime, cstime
		ticks, _ := strconv.Atoi(field)
		sum += time.Duration(ticks) * clockTick
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			sum += treeTime(child)
		}
	}
	return sum
}
