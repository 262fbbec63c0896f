package dashboard

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A chart is drawn in a square of 100 units, which the page stretches. Its
// labels are not part of the drawing, so they stay legible at any width.
type chart struct {
	Title    string
	From, To string // the ends of the time axis
	Top      float64
	Bars     []bar
	Line     string // the points of a polyline
	Legend   []corpus.Verdict
}

type bar struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

// Middle is the value half-way up.
func (c chart) Middle() float64 { return c.Top / 2 }

// ceiling is a round number, with a round half, that is at least v.
func ceiling(v float64) float64 {
	if v <= 0 {
		return 2
	}
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	return math.Ceil(v/unit/2) * 2 * unit
}

// A part is one layer of a day's bar.
type part struct {
	class string
	value float64
}

func barChart(title string, days []store.Day, parts func(store.Day) []part) chart {
	c := chart{Title: title, From: days[0].Date.Format("2 Jan"), To: days[len(days)-1].Date.Format("2 Jan")}
	step, highest := 100/float64(len(days)), 0.0
	for i, day := range days {
		sum := 0.0
		for _, p := range parts(day) {
			if sum += p.value; p.value > 0 {
				tip := fmt.Sprintf("%s: %s %s", day.Date.Format("2 Jan"), figure(p.value), p.class)
				c.Bars = append(c.Bars, bar{(float64(i) + 0.15) * step, sum, 0.7 * step, p.value, p.class, tip})
			}
		}
		highest = max(highest, sum)
	}
	c.Top = ceiling(highest)
	for i, b := range c.Bars {
		c.Bars[i].Y, c.Bars[i].Height = 100-100*b.Y/c.Top, 100*b.Height/c.Top
	}
	return c
}

func dayCharts(days []store.Day) []chart {
	const week = 7
	for len(days) > week && days[0].Runs == 0 && days[0].NewBugs == 0 {
		days = days[1:]
	}
	found := barChart("New bugs a day", days, func(d store.Day) []part { return []part{{"found", float64(d.NewBugs)}} })
	failures := barChart("Failures per thousand runs", days, func(d store.Day) (parts []part) {
		for _, kind := range store.Kinds() {
			parts = append(parts, part{string(kind), perThousand(d.Failures[kind], d.Runs)})
		}
		return parts
	})
	failures.Legend = slices.DeleteFunc(store.Kinds(), func(kind corpus.Verdict) bool {
		return !slices.ContainsFunc(failures.Bars, func(b bar) bool { return b.Class == string(kind) })
	})
	return []chart{found, failures}
}

// stepChart plots a value for each stretch between two points of a campaign's curve.
func stepChart(title string, d *store.RunDetail, value func(from, to store.Point) float64) chart {
	length := d.Heard.Sub(d.Started)
	c := chart{Title: title, From: "start", To: duration(length)}
	points := append([]store.Point{{At: d.Started}}, d.Curve...)
	if d.Heard.After(points[len(points)-1].At) {
		points = append(points, store.Point{At: d.Heard, Cases: d.Cases, Runs: d.Runs, Bugs: d.Bugs})
	}
	values := []float64{0}
	for i, p := range points[1:] {
		values = append(values, value(points[i], p))
	}
	c.Top = ceiling(slices.Max(values))
	x := func(p store.Point) float64 { return 100 * float64(p.At.Sub(d.Started)) / float64(max(length, 1)) }
	var line strings.Builder
	for i, p := range points[1:] {
		y := 100 - 100*values[i+1]/c.Top
		fmt.Fprintf(&line, "%.2f,%.2f %.2f,%.2f ", x(points[i]), y, x(p), y)
	}
	c.Line = line.String()
	return c
}

// discoveryChart rises by one at each new bug, so it levels off when a campaign stops finding.
func discoveryChart(p *campaignPage) chart {
	length := max(p.Heard.Sub(p.Started), 1)
	c := chart{Title: "New bugs, added up", From: "start", To: duration(length), Top: ceiling(float64(len(p.Discoveries)))}
	y := func(bugs int) float64 { return 100 - 100*float64(bugs)/c.Top }
	var line strings.Builder
	line.WriteString("0,100 ")
	for i, at := range p.Discoveries {
		x := min(100*float64(at.Sub(p.Started))/float64(length), 100)
		fmt.Fprintf(&line, "%.2f,%.2f %.2f,%.2f ", x, y(i), x, y(i+1))
	}
	c.Line = fmt.Sprintf("%s100,%.2f ", &line, y(len(p.Discoveries)))
	return c
}

func campaignCharts(p *campaignPage) []chart {
	d := p.RunDetail
	return []chart{
		discoveryChart(p),
		stepChart("Bugs hit, known ones included", d, func(_, to store.Point) float64 { return float64(to.Bugs) }),
		stepChart("Cases a second", d, func(from, to store.Point) float64 { return rate(to.Cases-from.Cases, from.At, to.At) }),
	}
}
