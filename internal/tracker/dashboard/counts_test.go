package dashboard

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

var (
	anchor   = regexp.MustCompile(`(?s)<a [^>]*?href="(/[^"]*)"[^>]*>(.*?)</a>`)
	tag      = regexp.MustCompile(`<[^>]*>`)
	counting = regexp.MustCompile(`^\s*(?:All )?(\d[\d,]*)`)
	listRow  = regexp.MustCompile(`(?s)<td class="id"><code>(\w+)</code>.*?data-unit="hits">(\d+)<`)
	nextPage = regexp.MustCompile(`rel="next" href="([^"]*)"`)
)

func page(t *testing.T, h http.Handler, path string) string {
	t.Helper()
	w := request(h, "GET", path, "")
	expect(t, w, http.StatusOK)
	return w.Body.String()
}

// listed turns the pages of a list, and returns the ids in it and the sum of their hits.
func listed(t *testing.T, h http.Handler, path string) (ids []string, hits int) {
	for {
		text := page(t, h, path)
		for _, row := range listRow.FindAllStringSubmatch(text, -1) {
			ids, hits = append(ids, row[1]), hits+must(strconv.Atoi(row[2]))
		}
		next := nextPage.FindStringSubmatch(text)
		if next == nil {
			if !strings.Contains(text, `id="total">`+strconv.Itoa(len(ids))+" bug") {
				t.Errorf("%s is not headed by its %d bugs", path, len(ids))
			}
			return ids, hits
		}
		path = html.UnescapeString(next[1])
	}
}

// A shownCount is a link to a list whose text starts with a number.
type shownCount struct {
	page, text, list string
	n                int
}

// crawlCounts finds the counts on every page but those of bugs and their lists.
func crawlCounts(t *testing.T, h http.Handler) (counts []shownCount) {
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		for _, m := range anchor.FindAllStringSubmatch(page(t, h, queue[0]), -1) {
			link, text := html.UnescapeString(m[1]), tag.ReplaceAllString(m[2], " ")
			if number := counting.FindStringSubmatch(text); number != nil && strings.HasPrefix(link, "/bugs?") {
				counts = append(counts, shownCount{queue[0], text, link, must(strconv.Atoi(strings.ReplaceAll(number[1], ",", "")))})
			} else if !seen[link] && !strings.HasPrefix(link, "/bugs") && !strings.HasPrefix(link, "/api") {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	return counts
}

// summed is the ids that the summary has under a list's news, for the list's vendor.
func summed(t *testing.T, st *store.Store, list url.Values) (ids []string) {
	s := must(report.Summarise(t.Context(), st, must(since(list.Get("since")))))
	for _, b := range map[string][]store.Bug{
		"new": s.New, "came-back": s.CameBack, "fixed": s.Fixed, "disputed": s.Disputed, "any": slices.Concat(s.New, s.CameBack, s.Fixed, s.Disputed),
	}[list.Get("news")] {
		if !list.Has("vendor") || strings.EqualFold(b.Vendor, list.Get("vendor")) {
			ids = append(ids, b.ID)
		}
	}
	return ids
}

func TestEveryCountEqualsItsListAndTheSummary(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads several hundred pages")
	}
	if positive, news := checkCounts(t, nightsStore(t, 10*time.Hour)); positive < 100 || news < 40 {
		t.Error("the crawl missed pages")
	}
}

// checkCounts returns how many of the counts are above zero, and how many are in the summary.
func checkCounts(t *testing.T, st *store.Store) (positive, news int) {
	h := New(st, Options{})
	type contents struct {
		ids  []string
		hits int
	}
	lists := map[string]contents{}
	counts := crawlCounts(t, h)
	for _, c := range counts {
		l, known := lists[c.list]
		if !known {
			l.ids, l.hits = listed(t, h, c.list)
			lists[c.list] = l
		}
		got := len(l.ids)
		if strings.Contains(c.text, " to sort") {
			got = l.hits
		}
		if got != c.n {
			t.Errorf("%s says %q, and %s has %d", c.page, c.text, c.list, got)
		}
		if query := must(url.Parse(c.list)).Query(); query.Has("news") {
			want := summed(t, st, query)
			if query.Get("news") == "any" { // the summary keeps each sort of news apart
				slices.Sort(want)
				l.ids = slices.Sorted(slices.Values(l.ids))
			}
			if news++; !slices.Equal(l.ids, want) {
				t.Errorf("%s has %v, and the summary %v", c.list, l.ids, want)
			}
		}
		positive += min(c.n, 1)
	}
	t.Logf("%d counts of %d lists; %d are above zero, and %d are in the summary", len(counts), len(lists), positive, news)
	return positive, news
}

func TestLastNight(t *testing.T) {
	h := New(nightsStore(t, 10*time.Hour), Options{})
	expect(t, request(h, "GET", "/api/overview", ""), http.StatusOK, `"news":{"came-back":2,"disputed":1,"fixed":1,"new":8}`)
	front := page(t, h, "/")
	cards := strings.Split(front, `<article class="panel card">`)[1:]
	for i, want := range [][]string{{">Acme<", "33 crashes", "24 wrong answers"}, {">MESA<", "1 crash<"}, {">LLVM<", "Not fuzzed in the last 24 hours"}} {
		for _, text := range want {
			if len(cards) != 3 || !strings.Contains(cards[i], text) {
				t.Fatalf("no %q on card %d of %q", text, i, cards)
			}
		}
	}
	if strings.Contains(front, "Nothing ran") || !strings.Contains(front, "rusticl-22.3 on rack-1</a>: it fails a kernel") {
		t.Error("the front page says that nothing ran, or not that a card is sick")
	}

	// Every open bug, the newest six builds with their dates, and the gaps in words.
	vendor := page(t, h, "/vendors/acme")
	if rows := strings.Count(vendor, `<td class="title">`); rows != 57 {
		t.Errorf("%d rows for 57 open bugs", rows)
	}
	headings := regexp.MustCompile(`7\.2-pre<small>[^<]+`).FindAllString(vendor, -1)
	if len(slices.Compact(headings)) != shownBuilds {
		t.Errorf("headings: %q", headings)
	}
	expect(t, request(h, "GET", "/devices/ACME-GPU", ""), http.StatusOK, "The newest 6 of 8 builds", ">not tried<", "clfuzz recheck --device acme-7.2")

	var c comparison
	check(json.Unmarshal([]byte(page(t, h, "/api/compare?base=acme-gpu@night6&build=acme-gpu@night7")), &c))
	for i, want := range []string{"regressed", "mended last night", "there every night", "Wrong result from f6_2", "returns"} {
		if g := c.Groups()[i]; !slices.ContainsFunc(g.Bugs, func(b store.Bug) bool { return b.Title == want }) || i < 3 && g.Total != 1 {
			t.Errorf("%s: got %v, want %q", g.Name, g.Bugs, want)
		}
	}
	expect(t, request(h, "GET", "/compare?base=clover@c&build=acme-gpu@night0", ""), http.StatusOK, "SIGABRT in nir_lower_io")
	check(json.Unmarshal([]byte(page(t, h, "/api/compare")), &c))
	if c.Base.ID != "night6" || c.Build.ID != "night7" {
		t.Errorf("by default it compares %s with %s", c.Base.Key(), c.Build.Key())
	}
	expect(t, request(h, "GET", "/compare?base=none", ""), http.StatusNotFound)

	// A filter that an address applies is shown, in whatever case it was written.
	unfolded, _, _ := strings.Cut(page(t, h, "/bugs?vendor=acme&family=ACME-gpu&since=36h&build=acme-gpu@night7"), "<details>")
	for _, want := range []string{`"Acme" selected>`, `"acme-gpu" selected>`, `"36h" selected>`, `"acme-gpu@night7" selected>`, `name="result"`} {
		if !strings.Contains(unfolded, want) {
			t.Errorf("%s is not in sight", want)
		}
	}

	// A bug that every nightly build has shows the last and the first of them.
	_, builds, _ := strings.Cut(page(t, h, "/bugs/"+crashID(nightly(0), "there every night")), `id="builds"`)
	builds, _, _ = strings.Cut(builds, "Other builds: 6")
	if got := regexp.MustCompile(`night\d`).FindAllString(builds, -1); !slices.Equal(got, []string{"night7", "night0"}) {
		t.Errorf("the builds in sight are %v", got)
	}
}

func TestNothingRan(t *testing.T) {
	h := New(nightsStore(t, 72*time.Hour), Options{})
	front := page(t, h, "/")
	if !strings.Contains(front, "Nothing ran in the last 24 hours.") || strings.Contains(front, `href="/bugs/`) {
		t.Errorf("it shows old bugs, or does not say that nothing ran:\n%s", front)
	}
	if week := page(t, h, "/?since=7d"); strings.Contains(week, "Nothing ran") {
		t.Error("nothing ran in the last week")
	}
}
