// Package summary says what a night changed in a store, and posts that to a webhook.
package summary

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A Summary lists the bugs that appeared, were fixed or came back since a moment.
type Summary struct {
	Since    time.Time   `json:"since"`
	New      []store.Bug `json:"new"`
	Fixed    []store.Bug `json:"fixed"`
	CameBack []store.Bug `json:"came_back"`
	// Disputed bugs are new, but wait for someone to look.
	Disputed []store.Bug `json:"disputed"`
	// Suspects are the cases that were running when a machine died.
	Suspects []store.Suspect `json:"suspects"`
	// Idle is set if no campaign has run, so that no news is not taken for good news.
	Idle bool `json:"idle"`
}

// Since summarises a store.
func Since(ctx context.Context, st *store.Store, since time.Time) (*Summary, error) {
	s := &Summary{Since: since, Suspects: []store.Suspect{}}
	for news, list := range map[store.News]*[]store.Bug{
		store.NewsNew: &s.New, store.NewsFixed: &s.Fixed, store.NewsCameBack: &s.CameBack, store.NewsDisputed: &s.Disputed,
	} {
		var err error
		if *list, err = st.Bugs(ctx, store.Query{Since: since, News: news, Sort: "oldest"}); err != nil {
			return nil, err
		}
	}
	stints, err := st.Stints(ctx, since)
	if err != nil {
		return nil, err
	}
	s.Idle = len(stints) == 0
	suspects, err := st.Suspects(ctx, maxRows)
	for _, x := range suspects {
		if !x.Time.Before(since) {
			s.Suspects = append(s.Suspects, x)
		}
	}
	return s, err
}

// maxRows bounds each list in the text, which must fit in a chat message. The JSON has every bug.
const maxRows = 30

// A section is one list, as rows of cells.
type section struct {
	heading string
	rows    [][]string
	more    int
}

func (s *Summary) sections() []section {
	var all []section
	for _, list := range []struct {
		heading string
		bugs    []store.Bug
	}{{"New", s.New}, {"Came back", s.CameBack}, {"Fixed", s.Fixed}, {"Disputed", s.Disputed}} {
		part := section{heading: list.heading, more: max(len(list.bugs)-maxRows, 0)}
		for _, b := range list.bugs[:len(list.bugs)-part.more] {
			part.rows = append(part.rows, []string{b.ID, b.Family, string(b.Kind), b.Title})
		}
		if len(part.rows) > 0 {
			all = append(all, part)
		}
	}
	if len(s.Suspects) > 0 {
		part := section{heading: "Suspects"}
		for _, x := range s.Suspects {
			part.rows = append(part.rows, []string{fmt.Sprintf("%.8s", x.Key), x.Device.Family, "suspect", x.Reason})
		}
		all = append(all, part)
	}
	return all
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
	for _, part := range s.sections() {
		fmt.Fprintf(w, "\n%s\n", part.heading)
		for _, row := range part.rows {
			for i, cell := range row {
				row[i] = strings.Join(strings.Fields(report.Plain(cell)), " ")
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
	for _, part := range s.sections() {
		fmt.Fprintf(&b, "\n### %s\n\n| id | compiler | kind | title |\n|---|---|---|---|\n", part.heading)
		for _, row := range part.rows {
			for _, cell := range row {
				fmt.Fprintf(&b, "| %s ", report.Escape(cell))
			}
			b.WriteString("|\n")
		}
		if part.more > 0 {
			fmt.Fprintf(&b, "\nAnd %d more.\n", part.more)
		}
	}
	return b.String()
}

// chatText keeps a chat from reading a title as a link or a mention.
var chatText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b")

// Post sends a JSON object whose "text" is the summary as text or Markdown.
// In the format "json", the default, the object has the summary's own fields too.
func (s *Summary) Post(ctx context.Context, address, format string) error {
	payload := struct {
		Text string `json:"text"`
		*Summary
	}{Text: chatText.Replace(s.Text())}
	switch format {
	case "markdown":
		payload.Text = s.Markdown()
	case "", "json":
		payload.Summary = s
	}
	body, err := json.Marshal(payload)
	if err == nil {
		err = post(ctx, address, body)
	}
	// The address is a secret, so the error leaves it out.
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if err != nil {
		return fmt.Errorf("posting to the webhook: %w", err)
	}
	return nil
}

func post(ctx context.Context, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// Unreported bugs go only where the user said.
	client := http.Client{Timeout: 30 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}
