package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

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
