package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// silence is how long a campaign or an agent may say nothing and still count as alive.
const silence = 2 * time.Minute

func (s *site) functions() template.FuncMap {
	english := message.NewPrinter(language.English)
	return template.FuncMap{
		"link":     func(path string, names ...string) string { return s.link(address(path, names...)) },
		"search":   func(pairs ...string) string { return s.link(search(pairs...)) },
		"served":   func() bool { return s.export == nil },
		"editable": func() bool { return s.editable },
		"ago":      s.ago,
		"now":      time.Now,
		"head":     func(section, title string, live bool) head { return head{section, title, live && s.export == nil} },

		"kinds": store.Kinds, "statuses": store.Statuses, "choices": store.Choices, "sorts": store.Sorts,

		"count":    func(n int64) string { return english.Sprint(n) },
		"rfc3339":  func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"alive":    alive,
		"state":    state,
		"lasted":   func(from, to time.Time) string { return duration(to.Sub(from)) },
		"spaced":   strings.NewReplacer("wont-", "won’t ", "-", " ").Replace,
		"options":  corpus.JoinOptions,
		"plain":    report.Plain,
		"trim":     strings.TrimSpace,
		"alike":    strings.EqualFold,
		"figure":   figure,
		"rate":     rate,
		"perMille": perThousand,

		"launch": launch, "trials": trials, "highlight": highlight, "dayCharts": dayCharts, "campaignCharts": campaignCharts,
	}
}

// head is what the frame of a page needs.
type head struct {
	Section, Title string
	Live           bool // the page refreshes itself
}

// address is a path followed by names, each as one segment.
func address(path string, names ...string) string {
	for _, name := range names {
		path += "/" + url.PathEscape(name)
	}
	return path
}

// search is the address of the bug list, given the names and values of its state.
func search(pairs ...string) string {
	state := url.Values{}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		if pairs[1] != "" {
			state.Set(pairs[0], pairs[1])
		}
	}
	return strings.TrimSuffix("/bugs?"+state.Encode(), "?")
}

func (s *site) link(address string) string {
	if s.export != nil {
		return s.export.file(address)
	}
	return address
}

// ago tells a time by its distance, but by its date in a file, which is read later.
func (s *site) ago(t time.Time) string {
	switch age := time.Since(t); {
	case s.export != nil || age < -silence:
		return t.UTC().Format("2006-01-02 15:04")
	case age < time.Minute:
		return "just now"
	case age < 30*24*time.Hour:
		return duration(age) + " ago"
	}
	return t.UTC().Format(time.DateOnly)
}

func duration(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

// figure gives two or three digits.
func figure(v float64) string {
	switch {
	case v >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	case v >= 1:
		return strings.TrimSuffix(strconv.FormatFloat(v, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(v, 'g', 2, 64)
}

func perThousand(n, of int64) float64 { return 1000 * float64(n) / float64(max(of, 1)) }

func rate(n int64, from, to time.Time) float64 { return float64(n) / max(to.Sub(from).Seconds(), 1) }

func alive(heard time.Time) bool { return time.Since(heard) < silence }

func state(r store.Run) string {
	switch {
	case r.Ended:
		return "ended"
	case alive(r.Heard):
		return "running"
	}
	return "silent"
}
