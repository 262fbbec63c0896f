package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A Summary lists the bugs that appeared, were fixed or came back since a moment, worst first.
type Summary struct {
	Since    time.Time   `json:"since"`
	New      []store.Bug `json:"new"`
	Fixed    []store.Bug `json:"fixed"`
	CameBack []store.Bug `json:"came_back"`
	// Disputed bugs are new, but wait for someone to look.
	Disputed []store.Bug `json:"disputed"`
	// Suspects are the cases that were running when a machine died.
	Suspects []store.Suspect `json:"suspects"`
	// Idle is set if no campaign has run, and Unwell lists the devices that were set
	// aside, so that no news is not taken for good news.
	Idle   bool          `json:"idle"`
	Unwell []store.Stint `json:"unwell_devices"`
}

// Summarise says what has changed in a store since a moment.
func Summarise(ctx context.Context, st *store.Store, since time.Time) (*Summary, error) {
	s := &Summary{Since: since}
	for news, list := range map[store.News]*[]store.Bug{
		store.NewsNew: &s.New, store.NewsFixed: &s.Fixed, store.NewsCameBack: &s.CameBack, store.NewsDisputed: &s.Disputed,
	} {
		var err error
		if *list, err = st.Bugs(ctx, store.Query{Since: since, News: news, Sort: "worst"}); err != nil {
			return nil, err
		}
	}
	stints, err := st.Stints(ctx, since)
	if err != nil {
		return nil, err
	}
	s.Idle, s.Unwell = len(stints) == 0, slices.DeleteFunc(stints, func(x store.Stint) bool { return x.Health == store.Healthy })
	suspects, err := st.Suspects(ctx, summaryRows)
	s.Suspects = slices.DeleteFunc(suspects, func(x store.Suspect) bool { return x.Time.Before(since) })
	return s, err
}

// summaryRows bounds each list in the text, which must fit in a chat message. The JSON has every bug.
const summaryRows = 30

// A summaryList is one of a summary's lists, as cells.
type summaryList struct {
	heading string
	columns []string
	rows    [][]string
	more    int
}

func listOf[Item store.Bug | store.Suspect | store.Stint](heading, columns string, items []Item, row func(Item) []string) summaryList {
	l := summaryList{heading: heading, columns: strings.Fields(columns), more: max(len(items)-summaryRows, 0)}
	for _, item := range items[:len(items)-l.more] {
		l.rows = append(l.rows, row(item))
	}
	return l
}

func bugList(heading string, bugs []store.Bug) summaryList {
	return listOf(heading, "id severity compiler kind title", bugs, func(b store.Bug) []string {
		severity, title := string(b.Severity), b.Title
		if b.Status.IsOpen() && !b.Current {
			severity += ", not current"
		}
		if b.Pass != "" && !strings.Contains(title, b.Pass) {
			title += " (pass " + b.Pass + ")"
		}
		if b.Variant != "" {
			title += " (variant " + b.Variant + ")"
		}
		return []string{b.ID, severity, b.Family, string(b.Kind), title}
	})
}

// lists returns those that are not empty. The one with the worst open bug comes first.
func (s *Summary) lists() []summaryList {
	all := []summaryList{
		bugList("New", s.New), bugList("Came back", s.CameBack), bugList("Fixed", s.Fixed), bugList("Disputed", s.Disputed),
		listOf("Suspects", "id compiler reason", s.Suspects, func(x store.Suspect) []string {
			return []string{fmt.Sprintf("%.8s", x.Key), x.Device.Family, x.Reason}
		}),
		listOf("Unwell devices", "host device health reason", s.Unwell, func(x store.Stint) []string {
			return []string{x.Host, x.Device, string(x.Health), x.Reason}
		}),
	}
	if len(s.New) > 0 && len(s.CameBack) > 0 && s.CameBack[0].Rank < s.New[0].Rank {
		all[0], all[1] = all[1], all[0]
	}
	return slices.DeleteFunc(all, func(l summaryList) bool { return len(l.rows) == 0 })
}

func (s *Summary) headline() string {
	text := fmt.Sprintf("clfuzz since %s: %d new, %d came back, %d fixed", s.Since.Format("2006-01-02 15:04 MST"), len(s.New), len(s.CameBack), len(s.Fixed))
	if s.Idle {
		text += "; no campaign ran"
	}
	return text
}

// Text returns the summary for a terminal or a mail.
func (s *Summary) Text() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, s.headline())
	for _, part := range s.lists() {
		fmt.Fprintf(w, "\n%s\n", part.heading)
		for _, row := range part.rows {
			for i, cell := range row {
				row[i] = strings.Join(strings.Fields(Plain(cell)), " ")
			}
			fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
		}
		if part.more > 0 {
			fmt.Fprintf(w, "  and %d more\n", part.more)
		}
	}
	_ = w.Flush() // a Builder cannot fail
	return b.String()
}

// Markdown returns the summary for a tracker or a chat.
func (s *Summary) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n", s.headline())
	for _, part := range s.lists() {
		fmt.Fprintf(&b, "\n### %s\n\n%s\n", part.heading, table(part.columns, part.rows))
		if part.more > 0 {
			fmt.Fprintf(&b, "\nAnd %d more.\n", part.more)
		}
	}
	return b.String()
}
