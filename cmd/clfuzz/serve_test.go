package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const injected = `<script>document.title="injected"</script><img src=x onerror='document.title="injected"'>`

// serveCampaign fills a store by a real campaign, a kernel and a hostile log, and returns its dashboard's address.
func serveCampaign(t *testing.T) string {
	dir := t.TempDir()
	clfuzz := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "clfuzz", append(args, "--db", filepath.Join(dir, "test.db"))...)
		cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+dir, "XDG_STATE_HOME="+dir, "CLFUZZ_CONFIG=", "CLFUZZ_TOKEN=")
		return cmd
	}
	log := filepath.Join(dir, "hostile.log")
	if err := os.WriteFile(log, []byte("LLVM ERROR: hostile "+injected+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"fuzz", "--device", "oclgrind", "--seed", "1", "--cases", "20", "--no-reduce"},
		{"import", "--device", "oclgrind", "../../testdata/cases/convert-sat-nan.cl", log},
	} {
		if output, err := clfuzz(args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, output)
		}
	}
	server := clfuzz("serve", "--listen", "127.0.0.1:0")
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)
}

type browser struct {
	*testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	// It sees only our own pages, and its sandbox does not start in most containers.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// follow does something that loads another page.
func (b browser) follow(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if response, err := chromedp.RunResponse(b.ctx, steps...); err != nil || response.Status != 200 {
		b.Fatalf("%v, %+v", err, response)
	}
}

// expect checks that a JavaScript expression's value holds a text.
func (b browser) expect(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil || !strings.Contains(got, want) {
		b.Errorf("%s: got %.500q, %v; want %q", expression, got, err, want)
	}
}

func (b browser) expectText(selector, want string) {
	b.Helper()
	b.expect(fmt.Sprintf("document.querySelector(%q).innerText", selector), want)
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func TestDashboardInABrowser(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("chromium is not installed")
	}
	if found, _ := deviceCondition("device:oclgrind"); !found {
		t.Skip("Oclgrind is not installed")
	}
	t.Parallel()
	site, b := serveCampaign(t), openBrowser(t)

	// From the overview to a vendor, and on to the campaign.
	b.follow(chromedp.Navigate(site))
	b.expectText(".cards", "Oclgrind")
	b.follow(click(`.card a[href="/vendors/Oclgrind"]`))
	b.expectText(".matrix", "fails")
	b.follow(click(`nav a[href="/campaigns"]`))
	b.follow(click("tbody a"))
	b.expectText(".tiles", "20\ncases in")
	b.expectText("#devices", "healthy")

	// By keyboard alone to the hostile log, which stays text.
	b.follow(click(`nav a[href="/bugs"]`))
	b.follow(chromedp.KeyEvent("/" + kb.Backspace + "hostile" + kb.Enter)) // chromedp types the slash even where a browser would not
	b.expect("location.search", "q=hostile")
	b.follow(chromedp.Focus(chromedp.CSS("td.title a")), chromedp.KeyEvent(kb.Enter))
	b.expectText("#log", injected)
	b.expect(`document.querySelectorAll("main script, main img").length == 0 && document.title != "injected"`, "true")

	// The copy button and the themes.
	b.do(chromedp.Evaluate[chromedp.Void](`navigator.clipboard.writeText = async (text) => { window.copied = text }`), click("[data-copy]"), click("#theme"))
	b.expect("window.copied", "LLVM ERROR: hostile")
	b.expect("getComputedStyle(document.documentElement).colorScheme == localStorage.theme", "true")

	// On a phone, without JavaScript, a bug can be read and triaged.
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(360, 720))
	const fits = "document.documentElement.scrollWidth <= 360"
	b.follow(chromedp.Navigate(site + "/bugs?kind=wrong-code"))
	b.expect(fits, "true")
	b.follow(click("td.title a"))
	b.expect(fits, "true")
	b.expectText("#reproducer .k", "kernel")
	b.expectText("#values", "Expected")
	b.follow(chromedp.SetValue(chromedp.CSS("#set-status select"), "fixed"), click("#set-status button"))
	b.follow(chromedp.SetValue(chromedp.CSS("#add-note textarea"), injected), click("#add-note button"))
	b.expectText("#status", "fixed")
	b.expectText("#history", injected)
	b.follow(click(".brand"))
	b.expectText(".tiles", "1\nfixed")
	b.expect(fits, "true")
}
