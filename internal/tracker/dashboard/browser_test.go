package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A browser looks at a store's dashboard through a proxy that ends TLS.
type browser struct {
	*testing.T
	ctx   context.Context
	store *store.Store
	site  string
	// stalled makes the proxy take requests and never answer, as a stopped server does.
	stalled *atomic.Bool
}

func openBrowser(t *testing.T, st *store.Store) browser {
	b := browser{T: t, store: st, stalled: new(atomic.Bool)}
	server := httptest.NewServer(New(st, Options{Token: "secret", OpenReading: true}))
	t.Cleanup(server.Close)
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(server.URL)))
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.stalled.Load() {
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(cancel)
	// It sees only our own pages, and its sandbox does not start in most containers.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox, chromedp.IgnoreCertErrors, chromedp.WSURLReadTimeout(2*time.Minute))...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.site = proxy.URL
	return b
}

type step = chromedp.Action[chromedp.Void]

func (b browser) do(steps ...step) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// follow does something that loads another page.
func (b browser) follow(steps ...step) {
	b.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) visit(path string) { b.follow(chromedp.Navigate(b.site + path)) }

// expect waits until a JavaScript expression's value holds a text.
func (b browser) expect(expression, want string) {
	b.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		if err == nil && strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s: got %.500q, %v; want %q", expression, got, err, want)
		}
	}
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (b browser) expectText(selector, want string) {
	b.Helper()
	b.expect(element(selector)+".innerText", want)
}

func click(selector string) step { return chromedp.Click(chromedp.CSS(selector)) }

func fill(selector, text string) step { return chromedp.SetValue(chromedp.CSS(selector), text) }

func script(text string) step { return chromedp.Evaluate[chromedp.Void](text) }

// shortcut presses a key without typing it, which chromedp does even where a page prevents that.
func shortcut(key string) step {
	return script(fmt.Sprintf(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))`, key))
}

func TestInABrowser(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil || testing.Short() {
		t.Skip("needs chromium, and some seconds")
	}
	t.Parallel()
	b := openBrowser(t, nightsStore(t, 10*time.Hour))
	b.do(chromedp.EmulateViewport(1280, 800))
	b.signIn()
	b.triageOneByOne()
	b.triageMany()
	b.keepTextAsText()
	b.do(chromedp.EmulateViewport(390, 800))
	b.stayLive()
	b.fitAPhoneWithoutScripts()
}

func (b browser) signIn() {
	b.visit("/bugs")
	b.expect(`document.querySelectorAll("form[method=post]").length == 0`, "true")
	b.expectText(".bar", "Sign in")
	// The address answers the browser's prompt for a password.
	b.follow(chromedp.Navigate(strings.Replace(b.site, "://", "://anyone:secret@", 1) + signIn))
}

func (b browser) triageOneByOne() {
	b.visit("/bugs?vendor=Acme&news=new&since=24h&status=new&sort=title")
	b.expectText("#total", "6 bugs")
	b.follow(shortcut("g"))
	b.expectText(".flow", "Bug 1 of 6")
	b.follow(shortcut("c"), chromedp.KeyEvent(kb.Enter))
	b.expectText("h1", "op7_1")
	b.expectText(".flow", "Bug 1 of 5")

	// One press saves every field, and one takes it all back.
	b.follow(shortcut("r"), shortcut("3"), shortcut("n"), chromedp.KeyEvent("filed"), fill("[name=url]", "https://tracker.example/7"), click("[value=stay]"))
	b.expectText("#history", "filed")
	b.expectText(".tags", "https://tracker.example/7")
	b.expectText("#status", "reported")
	b.expectText("#severity", "low")
	b.follow(shortcut("z"))
	b.expectText("#status", "untriaged")
	b.follow(shortcut("j"))
	b.expectText("h1", "op7_2")
	b.follow(click(`.bar nav a[aria-current]`))
	b.expectText("#total", "5 bugs")

	// Back shows the list as it is now.
	b.follow(shortcut("j"), chromedp.KeyEvent(kb.Enter))
	b.follow(shortcut("w"), click("[value=stay]"))
	b.do(script("history.go(-2)"))
	b.expectText("#total", "4 bugs")
	b.expect(`document.readyState`, "complete")
}

func (b browser) triageMany() {
	b.do(shortcut("j"), shortcut("x"), shortcut("j"), shortcut("x"), shortcut("c"))
	b.follow(click("#many button"))
	b.expectText("#receipt", "2 bugs")
	b.expectText("#total", "2 bugs")
	b.follow(click("#receipt button"))
	b.expectText("#total", "4 bugs")
	b.do(shortcut("a"))
	b.expect(`document.querySelectorAll("td :checked").length`, "4")
}

func (b browser) keepTextAsText() {
	const injected = `<script>document.title="injected"</script><img src=x onerror='document.title="injected"'>`
	must(b.store.Record(b.ctx, hit(mesa, corpus.Crash, "hostile "+injected)))
	b.visit("/bugs")
	b.follow(shortcut("/"), chromedp.KeyEvent("hostile"+kb.Enter))
	b.follow(click("td.title a"))
	b.expectText("#log", injected)
	b.expect(`document.querySelectorAll("main script, main img").length == 0 && document.title != "injected"`, "true")
	b.do(script(`navigator.clipboard.writeText = async (text) => { window.copied = text }`), click("[data-copy]"), click("#theme"))
	b.expect("window.copied", "hostile")
	b.expect("getComputedStyle(document.documentElement).colorScheme == localStorage.theme", "true")
}

func (b browser) stayLive() {
	b.visit("/vendors/Acme")
	// The page's waits are cut short.
	b.do(script(`const wait = setTimeout, limit = AbortSignal.timeout.bind(AbortSignal);
		setTimeout = (f, ms) => wait(f, ms / 10); AbortSignal.timeout = (ms) => limit(ms / 5);`))
	b.do(script(element(".tiles a") + ".focus();" + element(".scroll") + ".scrollLeft = 120"))
	must(b.store.Record(b.ctx, hit(nightly(nights-1), corpus.Crash, "while you watch")))
	b.expectText(".matrix", "while you watch")
	b.expect(element(".scroll")+".scrollLeft == 120 && document.activeElement == "+element(".tiles a"), "true")
	for _, stalled := range []bool{true, false} {
		b.stalled.Store(stalled)
		b.expect("!"+element("#offline")+".hidden", fmt.Sprint(stalled))
	}
}

func (b browser) fitAPhoneWithoutScripts() {
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		b.Fatal(err)
	}
	for _, page := range [][2]string{
		{"/", "#totals td:last-child"}, {"/vendors/Acme", "thead .build"}, {"/compare", ".tiles a:last-child"}, {"/campaigns", "td:last-child"},
		{"/farm", "td .stopped"}, {"/bugs?kind=wrong-code", "td.hits"},
	} {
		b.visit(page[0])
		b.expect(fmt.Sprintf("(r => r.width > 0 && r.right <= 390)(%s.getBoundingClientRect()) && document.documentElement.scrollWidth <= 390", element(page[1])), "true")
	}
	b.follow(click("td.title a"))
	b.expectText("#reproducer .k", "kernel")
	b.follow(click("[value=fixed]"), click("[value=stay]"))
	b.expectText("#status", "fixed")
	b.expect("document.documentElement.scrollWidth <= 390", "true")
}
