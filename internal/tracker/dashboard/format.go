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
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func (s *site) functions() template.FuncMap {
	english := message.NewPrinter(language.English)
	count := func(n int64) string { return english.Sprint(n) }
	return template.FuncMap{
		"link":     func(path string, names ...string) string { return s.link(address(path, names...)) },
		"bugLink":  s.bugLink,
		"served":   func() bool { return s.export == nil },
		"editable": func() bool { return s.role == editor },
		"visitor":  func() bool { return s.role == visitor },
		"ago":      s.ago,
		"now":      time.Now,
		"head": func(section, title string, live bool) head {
			return head{section, title, "/bugs", live && s.export == nil}
		},

		"kinds": store.Kinds, "severities": finding.Severities, "windows": func() []option { return windows },

		"count": count,
		"plural": func(n int64, one, many string) string {
			if n == 1 {
				many = one
			}
			return count(n) + " " + many
		},
		"size":        size,
		"rfc3339":     func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"date":        date,
		"duration":    duration,
		"lasted":      func(from, to time.Time) string { return duration(to.Sub(from)) },
		"statusName":  statusName,
		"newsName":    newsName,
		"pillName":    func(name string) string { return statusName(store.Status(name)) },
		"options":     corpus.JoinOptions,
		"plain":       report.Plain,
		"trim":        strings.TrimSpace,
		"alike":       alike,
		"figure":      figure,
		"rate":        rate,
		"perMille":    perThousand,
		"failureRate": failureRate,

		"cell": func(unit string, n int64, list string) cell { return cell{unit, n, list} }, "heading": newHeading,
		"statusChoices": statusChoices, "severityChoices": severityChoices,
		"listOf": filter{}.List,
		"launch": launch, "preview": preview, "recheck": recheck, "highlight": highlight,
		"dayCharts": dayCharts, "campaignCharts": campaignCharts,
	}
}

// head is what the frame of a page needs.
type head struct {
	Section, Title string
	List           string // where "Bugs" leads
	Live           bool   // the page refreshes itself
}

// From returns the head of a page that was reached from a list.
func (h head) From(list string) head {
	h.List = list
	return h
}

// A cell is a count in a table, with the address of what it counts.
type cell struct {
	Unit string
	N    int64
	List string
}

// statusName is a status in words. Pages keep "new" for what is recent, as a summary does.
func statusName(s store.Status) string {
	if s == store.New {
		return "untriaged"
	}
	return strings.NewReplacer("wont-", "won’t ", "-", " ").Replace(string(s))
}

func newsName(news store.News) string {
	if news == store.AnyNews {
		return "any news"
	}
	return strings.ReplaceAll(string(news), "-", " ")
}

// address is a path followed by names, each as one segment.
func address(path string, names ...string) string {
	for _, name := range names {
		path += "/" + url.PathEscape(name)
	}
	return path
}

// bugLink is the address of a bug as one of a list. An export has one page for each bug.
func (s *site) bugLink(id string, f filter) string {
	if s.export != nil {
		f = nil
	}
	return s.link(f.At(address("/bugs", id)))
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
	case s.export != nil || age < -store.Silence:
		return date(t)
	case age < time.Minute:
		return "just now"
	case age < 30*24*time.Hour:
		return duration(age) + " ago"
	}
	return t.UTC().Format(time.DateOnly)
}

func date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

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

func size(data []byte) string {
	if len(data) < 1000 {
		return fmt.Sprint(len(data), " bytes")
	}
	return figure(float64(len(data))/1000) + " kB"
}

func perThousand(n, of int64) float64 { return 1000 * float64(n) / float64(max(of, 1)) }

func rate(n int64, from, to time.Time) float64 { return float64(n) / max(to.Sub(from).Seconds(), 1) }

func failureRate(t store.Tally) float64 {
	var failures int64
	for _, n := range t.Failures {
		failures += n
	}
	return perThousand(failures, t.Runs)
}
