package advisor

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

type object = map[string]any

var advice = []report.Recommendation{
	{
		ID: "a1", Rule: "inference.runtime_dispatch", Workload: "private/workload",
		Location: &report.Location{File: "src/hidden.jl", Line: 7}, Detail: "secret_function(::Any)",
		Observation: "A call is resolved at run time.", Experiment: "Make the field's type concrete.",
		Verification: "Measure again.", Limits: []string{"No gain is predicted."},
	},
	{ID: "b2", Rule: "allocation.dominant_site", Observation: "One line allocates most bytes.", Experiment: "Reuse a buffer.", Verification: "Compare bytes."},
}

var menu = []Experiment{{"experiment-1", "Profile parse/floats"}, {"experiment-2", "Check inference"}}

const goodCards = `{"cards":[{"evidence_id":"b2","explanation":"Reuse the buffer."}]}`

func configure(t *testing.T, values object) *Config {
	t.Helper()
	c, err := Parse([]byte(encode(values)))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// received is a request as a server saw it.
type received struct {
	method, path, authorization, body string
}

// server records the requests that it handles.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	received []received
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	t.Helper()
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mutex.Lock()
		s.received = append(s.received, received{r.Method, r.URL.Path, r.Header.Get("Authorization"), string(body)})
		s.mutex.Unlock()
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) requests() []received {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return append([]received{}, s.received...)
}

func (s *server) completions(t *testing.T) *Config {
	t.Helper()
	return configure(t, object{"endpoint": s.URL + "/v1/chat/completions"})
}

func raw(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func says(content string) http.HandlerFunc {
	return raw(http.StatusOK, encode(object{"choices": []object{{"message": object{"content": content}}}}))
}

func hangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func floods(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for chunk := []byte(strings.Repeat(" ", 1<<16)); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func decode(t *testing.T, text string) (value object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func wantFallback(t *testing.T, n *report.Narrative, status, part string) {
	t.Helper()
	if n.Status != status || !strings.Contains(n.Reason, part) || len(n.Cards) > 0 || n.Text != "" {
		t.Errorf("got %+v, want %s because of %q, with no prose", n, status, part)
	}
}

func wantGoodCards(t *testing.T, n *report.Narrative) {
	t.Helper()
	if n.Status != StatusComplete || len(n.Cards) != 1 || n.Cards[0] != (report.Card{EvidenceID: "b2", Explanation: "Reuse the buffer."}) {
		t.Errorf("got %+v, want the card for b2", n)
	}
}
