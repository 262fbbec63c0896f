package main

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var shownCommand = regexp.MustCompile(`(?m)^(?:    |\$ |srun \S+ )?((?:clfuzz|reduce|curl) .*?)(?: +#.*)?$`)

// documented holds the commands in the code blocks of the README and the docs, by the name of their page.
type documented map[string][]string

func readDocumented(root string) (documented, error) {
	commands := documented{}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		for i, part := range strings.Split(string(text), "```") {
			for _, m := range shownCommand.FindAllStringSubmatch(part, -1) {
				if fenced := i%2 == 1; fenced || strings.HasPrefix(m[0], " ") {
					commands[name] = append(commands[name], m[1])
				}
			}
		}
	}
	return commands, nil
}

// find returns the commands that start so. The script docs-NAME looks in the page
// NAME first, then in the pages that have no script of their own, and then in all.
func (m documented) find(root, script, start string) (found []string) {
	for _, searched := range []func(page string) bool{
		func(page string) bool { return "docs-"+page == script },
		func(page string) bool {
			_, err := os.Stat(filepath.Join(root, "cmd/clfuzz/testdata/script", "docs-"+page+".txtar"))
			return err != nil
		},
		func(string) bool { return true },
	} {
		for page, commands := range m {
			for _, c := range commands {
				if strings.HasPrefix(c, start) && searched(page) && !slices.Contains(found, c) {
					found = append(found, c)
				}
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// examples puts the script's variables for the ids and addresses that the docs make up.
var examples = strings.NewReplacer("3f2a", "$BUG", "91c0", "$OTHER", "'127.0.0.1:8080", "$PAGES'", "127.0.0.1:8080", "$PAGES",
	":8080", "$PAGES", "hub.example.com:4222", "$HUB", ":4222", "$HUB")

// docMain is "doc START ARG...". It gives a shell the one documented command
// that starts so, with the further arguments.
func docMain() {
	root, script := os.Getenv("ROOT"), strings.TrimPrefix(filepath.Base(os.Getenv("WORK")), "script-")
	all, err := readDocumented(root)
	commands := all.find(root, script, os.Args[1])
	if len(commands) == 1 {
		line := "exec " + examples.Replace(commands[0]) + ` "$@"`
		err = syscall.Exec("/bin/sh", slices.Concat([]string{"sh", "-c", line, "sh"}, os.Args[2:]), os.Environ())
	}
	fmt.Fprintf(os.Stderr, "doc: %q starts %q: %v\n", os.Args[1], commands, err)
	os.Exit(126)
}

// addressCommand is "address NAME", which sets a variable to a free address on loopback.
func addressCommand(ts *testscript.TestScript, _ bool, args []string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv(args[0], l.Addr().String())
	ts.Check(l.Close())
}

// awaitCommand is "await ADDRESS", which returns once something listens there.
func awaitCommand(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", args[0]); err == nil {
			ts.Check(conn.Close())
			return
		}
	}
	ts.Fatalf("nothing listens on %s", args[0])
}

// extractCommand is "capture NAME REGEXP", which sets a variable to the first group's match in stdout.
func extractCommand(ts *testscript.TestScript, _ bool, args []string) {
	m := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], m[1])
}

func TestEveryDocumentedCommandIsInAScript(t *testing.T) {
	all, err := readDocumented("../..")
	commands := slices.Concat(slices.Collect(maps.Values(all))...)
	if err != nil || len(commands) == 0 {
		t.Fatalf("found no commands: %v", err)
	}
	scripts, _ := filepath.Glob("testdata/script/docs-*.txtar")
	for _, path := range scripts {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`(?m)^[^#\n]*\bdoc '((?:[^']|'')+)'`).FindAllStringSubmatch(string(script), -1) {
			found := all.find("../..", strings.TrimSuffix(filepath.Base(path), ".txtar"), strings.ReplaceAll(m[1], "''", "'"))
			if len(found) != 1 {
				t.Errorf("%s: %q must start one documented command, and starts %q", path, m[1], found)
			}
			commands = slices.DeleteFunc(commands, func(c string) bool { return slices.Contains(found, c) })
		}
	}
	for _, command := range commands {
		t.Errorf("no script runs %q", command)
	}
}
