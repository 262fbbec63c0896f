package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

const released = "../../testdata/released/"

var recordFrom = flag.String("record-release", "", "add the flags, JSON keys and routes of this clfuzz program to testdata/released/interface.txt")

// A userOfRelease runs a clfuzz program on a store that the release wrote.
type userOfRelease struct {
	*testing.T
	program, dir string
}

func newUserOfRelease(t *testing.T, program string) userOfRelease {
	u := userOfRelease{t, program, t.TempDir()}
	packed, err := os.Open(released + "store.db.gz")
	u.check(err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	u.check(err)
	data, err := io.ReadAll(unpacked)
	u.check(err)
	u.check(os.WriteFile(filepath.Join(u.dir, "s.db"), data, 0o600))
	u.check(os.WriteFile(filepath.Join(u.dir, "other.db"), data, 0o600))
	u.check(os.CopyFS(u.dir, os.DirFS("../../testdata/cases")))
	return u
}

func (u userOfRelease) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u userOfRelease) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), u.program, strings.Fields(line)...)
	cmd.Dir = u.dir
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+u.dir, "XDG_STATE_HOME="+u.dir, "CLFUZZ_CONFIG=", "CLFUZZ_TOKEN=")
	return cmd
}

// run returns what a command prints. Status 1 is a verdict, and no error.
func (u userOfRelease) run(line string) []byte {
	u.Helper()
	var complaints strings.Builder
	cmd := u.command(line)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		u.Fatalf("%s: %v\n%s", line, err, &complaints)
	}
	return output
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^  (-\w, |    )(--[\w-]+)( [^ \[\n]+(\[=)?)?`)
)

// flags has a line for each way to write each command's flags.
func (u userOfRelease) flags() (lines []string) {
	for _, command := range helpCommand.FindAllSubmatch(u.run("--help"), -1) {
		for _, m := range helpFlag.FindAllStringSubmatch(string(u.run(string(command[1])+" --help")), -1) {
			value := ""
			if m[3] != "" && m[4] == "" {
				value = " VALUE"
			}
			for _, name := range strings.Fields(strings.ReplaceAll(m[1], ",", "") + m[2]) {
				lines = append(lines, fmt.Sprintf("%s\t%s%s", command[1], name, value))
			}
		}
	}
	return lines
}

// keysOf has a line for each path into a JSON value, with the type that it leads to.
func keysOf(path string, value json.RawMessage) (lines []string) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch text := strings.TrimSpace(string(value)); {
	case text == "null":
	case json.Unmarshal(value, &object) == nil:
		lines = append(lines, path+" object")
		for key, member := range object {
			lines = append(lines, keysOf(path+"."+key, member)...)
		}
	case json.Unmarshal(value, &array) == nil:
		lines = append(lines, path+" array")
		for _, element := range array {
			lines = append(lines, keysOf(path+"[]", element)...)
		}
	case strings.HasPrefix(text, `"`):
		lines = append(lines, path+" string")
	case text == "true" || text == "false":
		lines = append(lines, path+" boolean")
	case json.Valid(value):
		lines = append(lines, path+" number")
	}
	return lines
}

// These bugs of the released store are Oclgrind's, a wrong answer and a crash.
const wrongAnswerID, crashID = "ed549b068c", "598ab6263f"

var jsonCommands = []string{
	"devices --json --device oclgrind",
	"check --json --device oclgrind convert-sat-nan.cl",
	"check --json --device oclgrind rotate-shift-pair.cl",
	"reduce --json --db s.db --device oclgrind convert-sat-nan.cl",
	"gen --stats --json --seed 1",
	"import --json --db s.db --device oclgrind rotate-shift-pair.cl",
	"mark --json --db s.db " + wrongAnswerID + " reported --link https://tracker.example/1 --note sent",
	"bugs --json --db s.db",
	"report --json --db s.db " + wrongAnswerID,
	"report --json --db s.db " + crashID,
	"recheck --json --db s.db --device oclgrind " + crashID,
	"summary --json --db s.db --since 2020-01-01",
	"export --format json --db s.db",
	"export --format json --db s.db --table builds",
	"export --format json --db s.db --table campaigns",
	"merge --json --db s.db other.db",
	"fuzz --json --db new.db --device oclgrind --cases 1 --seed 1 --no-reduce",
	"prune --json --db other.db",
}

// byChance matches the paths that depend on which cases a seed stands for, or on the date.
var byChance = regexp.MustCompile(`^(gen|fuzz) .*\t.*(\.\w+\.|\[\])|/api/.*\t\.(days|news|recent)\b.*\[\]`)

func (u userOfRelease) jsonKeys() (lines []string) {
	for _, command := range jsonCommands {
		lines = append(lines, keysOf(command+"\t", u.run(command))...)
	}
	return lines
}

var metricName = regexp.MustCompile(`(?m)^# TYPE (clfuzz_.*)`)

func (u userOfRelease) routes() (lines []string) {
	var campaigns []struct{ ID string }
	u.check(json.Unmarshal(u.run("export --format json --db s.db --table campaigns"), &campaigns))
	server := u.command("serve --db s.db --listen 127.0.0.1:0")
	stdout, err := server.StdoutPipe()
	u.check(err)
	u.check(server.Start())
	u.Cleanup(func() { _ = server.Wait() })
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	u.check(err)
	site := regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)

	ask := func(method, route, contentType, body string) {
		request, err := http.NewRequestWithContext(u.Context(), method, site+route, strings.NewReader(body))
		u.check(err)
		request.Header.Set("Content-Type", contentType)
		response, err := http.DefaultClient.Do(request)
		u.check(err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		u.check(err)
		name := method + " " + route + "\t"
		lines = append(lines, name+response.Status)
		if strings.HasPrefix(route, "/api/") {
			lines = append(lines, keysOf(name, answer)...)
		}
		for _, m := range metricName.FindAllSubmatch(answer, -1) {
			lines = append(lines, name+string(m[1]))
		}
	}
	bug := "/bugs/" + wrongAnswerID
	for _, route := range []string{
		"/vendors/Oclgrind", "/devices/oclgrind", "/bugs", "/bugs?q=convert&vendor=Oclgrind&kind=wrong-code&status=open&sort=hits&since=2020-01-01",
		bug, "/bugs/" + crashID, "/bugs/ffffffffff", "/campaigns", "/campaigns/" + campaigns[0].ID, "/farm",
	} {
		ask(http.MethodGet, route, "", "")
		ask(http.MethodGet, "/api"+route, "", "")
	}
	for _, route := range []string{"/", "/api/overview", "/metrics", bug + "/report.md", bug + "/repro.cl", bug + "/repro.c", bug + "/workaround.diff", "/bugs/" + crashID + "/log.txt"} {
		ask(http.MethodGet, route, "", "")
	}
	ask(http.MethodPost, "/api"+bug, "application/json", `{"status": "confirmed", "url": "", "note": "seen", "duplicate_of": ""}`)
	ask(http.MethodPost, bug, "application/x-www-form-urlencoded", "status=reported")
	return lines
}

func (u userOfRelease) describeInterface() map[string]bool {
	lines := map[string]bool{}
	for _, line := range slices.Concat(u.flags(), u.jsonKeys(), u.routes()) {
		lines[line] = !byChance.MatchString(line)
	}
	return lines
}

func TestReleasedFlagsKeysAndRoutesStay(t *testing.T) {
	devicetest.Slow(t)
	devicetest.Open(t, "oclgrind")
	promised, err := os.ReadFile(released + "interface.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSuffix(string(promised), "\n"), "\n")
	if *recordFrom != "" {
		found := newUserOfRelease(t, *recordFrom).describeInterface()
		maps.DeleteFunc(found, func(_ string, steady bool) bool { return !steady })
		lines = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(lines, maps.Keys(found)))))
		if err := os.WriteFile(released+"interface.txt", []byte(strings.TrimPrefix(strings.Join(lines, "\n"), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	today := newUserOfRelease(t, "clfuzz").describeInterface()
	for _, line := range lines {
		if _, kept := today[line]; !kept {
			t.Errorf("a release had this, and it is gone: %s", line)
		}
	}
}

type knownBug struct {
	ID  string
	New bool
}

func (u userOfRelease) bugsFrom(command string) (bugs []knownBug) {
	u.Helper()
	u.check(json.Unmarshal(u.run(command), &bugs))
	if len(bugs) == 0 {
		u.Errorf("%s gives no bug", command)
	}
	return bugs
}

// The release made its store by importing these same kernels and logs.
func TestABugThatTheReleaseKnewIsNotNew(t *testing.T) {
	devicetest.Slow(t)
	logs, err := filepath.Glob("../../testdata/cases/logs/*")
	if err != nil {
		t.Fatal(err)
	}
	for device, files := range map[string]string{
		"":                strings.ReplaceAll(strings.Join(logs, " "), "../../testdata/cases/", ""),
		"pocl-3.1":        "abs-min-compare.cl",
		"rusticl-22.3":    "mad-sat-long.cl convert-sat-nan.cl constant-pointer-table.cl",
		"oclgrind-21.10":  "mad-sat-long.cl convert-sat-nan.cl rotate-shift-pair.cl",
		"clang-15-amdgcn": "kernel-calls-kernel.cl --options=-cl-opt-disable",
		"clang-22-spirv":  "signed-sum-range.cl",
	} {
		t.Run(device, func(t *testing.T) {
			t.Parallel()
			if device != "" {
				files += " --device " + devicetest.Open(t, device).Info().ID
			}
			u := newUserOfRelease(t, "clfuzz")
			ids, err := os.ReadFile(released + "ids.txt")
			u.check(err)
			for _, bug := range u.bugsFrom("import --json --db s.db " + files) {
				if bug.New || !strings.Contains(string(ids), bug.ID) {
					t.Errorf("%s is new, or has an id that the release did not give", bug.ID)
				}
			}
			if device == "" {
				for id := range strings.FieldsSeq(string(ids)) {
					u.run("report --db s.db " + id)
				}
			}
		})
	}
}
