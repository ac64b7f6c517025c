package advisor

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestEachHTTPProtocolSendsWhatItShows(t *testing.T) {
	completion := encode(object{"choices": []object{{"message": object{"content": goodCards}}}, "usage": object{"prompt_tokens": 11, "completion_tokens": 0}})
	for protocol, test := range map[string]struct{ reply, format string }{
		"chat_completions":        {completion, `"response_format":{"type":"json_object"}`},
		"chat_completions_schema": {completion, `"enum":["a1","b2"]`},
		"ollama":                  {encode(object{"message": object{"content": goodCards}, "prompt_eval_count": 11, "eval_count": 0}), `"format":{`},
	} {
		t.Run(protocol, func(t *testing.T) {
			s := serve(t, raw(http.StatusOK, test.reply))
			c := configure(t, object{"protocol": protocol, "endpoint": s.URL + "/chat", "instructions": "Be kind."})
			shown, err := c.NarrationRequest(advice).Bytes()
			if err != nil || len(s.requests()) > 0 {
				t.Fatalf("showing the request failed or sent it: %v", err)
			}
			n := c.Narrate(t.Context(), advice)
			wantGoodCards(t, n)
			if n.InputTokens == nil || *n.InputTokens != 11 || n.OutputTokens == nil || *n.OutputTokens != 0 {
				t.Errorf("usage is %s", encode(n))
			}
			if got := s.requests(); !slices.Equal(got, []received{{"POST", "/chat", "", string(shown)}}) {
				t.Errorf("sent %v, and showed %s", got, shown)
			}
			for _, part := range []string{test.format, `"content":"Be kind.\n\nYou help`} {
				if !strings.Contains(string(shown), part) {
					t.Errorf("%s lacks %s", shown, part)
				}
			}
		})
	}
}

// The requests are only shown.
func TestOpenAIGetsOnlyWhatItsReasoningModelsTake(t *testing.T) {
	for host, theirs := range map[string]bool{"api.openai.com": true, "eu.api.openai.com": true, "mine.openai.azure.com": true, "api.openai.com.invalid": false} {
		c := configure(t, object{"endpoint": "https://" + host + "/v1/chat/completions", "allow_remote": true})
		shown, _ := c.NarrationRequest(advice).Bytes()
		body := decode(t, string(shown))
		if (body["max_completion_tokens"] == 512.0) != theirs || (body["max_tokens"] == nil) != theirs || (body["temperature"] == nil) != theirs {
			t.Errorf("%s would get %s", host, shown)
		}
	}
}

func TestAReplySpentOnReasoningNamesTheLimit(t *testing.T) {
	s := serve(t, raw(200, `{"choices":[{"message":{"content":null},"finish_reason":"length"}]}`))
	_, err := s.completions(t).Chat(advice).Say(t.Context(), "Why?")
	wantError(t, err, "cut off at max_tokens (512)")
}

func TestUnreportedUsageIsUnknown(t *testing.T) {
	n := serve(t, says("```json\n"+goodCards+"\n```")).completions(t).Narrate(t.Context(), advice)
	wantGoodCards(t, n)
	if n.InputTokens != nil || n.OutputTokens != nil {
		t.Errorf("usage is %s", encode(n))
	}
}

func TestBadRepliesFallBack(t *testing.T) {
	card := func(id, text string) string { return encode(object{"evidence_id": id, "explanation": text}) }
	for want, handler := range map[string]http.HandlerFunc{
		`unknown evidence id "zz"`:     says(`{"cards":[` + card("a1", "Fine.") + "," + card("zz", "Made up.") + `]}`),
		`repeats the evidence id "a1"`: says(`{"cards":[` + card("a1", "One.") + "," + card("a1", "Two.") + `]}`),
		`unknown experiment "rm"`:      says(`{"cards":[],"experiment_id":"rm"}`),
		"blank text":                   says(`{"cards":[` + card("a1", " \x1b ") + `]}`),
		"2001 characters":              says(`{"cards":[` + card("a1", strings.Repeat("x", 2001)) + `]}`),
		"has no cards":                 says(`{"verdict":"pass"}`),
		"not the JSON that was asked":  says("Sure! Here you go."),
		"cut off at max_tokens (512)":  raw(200, `{"choices":[{"message":{"content":"{\"cards\":["},"finish_reason":"length"}]}`),
		"has no choices":               raw(200, `{}`),
		"the JSON of its protocol":     raw(200, "<html>"),
		"exceeded max depth":           raw(200, strings.Repeat("[", 100_000)),
		"HTTP 503: loading":            raw(503, "loading"+strings.Repeat("\n!", 9000)),
		"over the limit of 1000000":    floods,
	} {
		t.Run(want, func(t *testing.T) {
			s := serve(t, handler)
			n := s.completions(t).Narrate(t.Context(), advice)
			wantFallback(t, n, StatusError, want)
			if len(s.requests()) != 1 || len(n.Reason) > 2*maxReasonChars || strings.Contains(n.Reason, "\n") {
				t.Errorf("%d requests, and the reason %q", len(s.requests()), n.Reason)
			}
		})
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	target := serve(t, says(goodCards))
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target.URL, http.StatusTemporaryRedirect)
	})
	for _, protocol := range []string{"chat_completions", "mcp_http"} {
		c := configure(t, object{"protocol": protocol, "endpoint": s.URL, "mcp_tool": "ask"})
		wantFallback(t, c.Narrate(t.Context(), advice), StatusError, "redirects are not followed")
	}
	if len(target.requests()) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestSlowAndAbsentServers(t *testing.T) {
	stalls := func(w http.ResponseWriter, r *http.Request) {
		raw(http.StatusOK, "{")(w, r)
		w.(http.Flusher).Flush()
		hangs(w, r)
	}
	for _, protocol := range []string{"chat_completions", "mcp_http"} {
		at := func(s *server, timeout float64) *Config {
			return configure(t, object{"protocol": protocol, "endpoint": s.URL, "mcp_tool": "ask", "timeout": timeout})
		}
		for _, handler := range []http.HandlerFunc{hangs, stalls} {
			wantFallback(t, at(serve(t, handler), 0.1).Narrate(t.Context(), advice), StatusTimeout, "timeout of 0.1 s; the server may still be working")
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancelling := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); hangs(w, r) })
		wantFallback(t, at(cancelling, 3600).Narrate(ctx, advice), StatusCancelled, "cancelled")

		closed := serve(t, hangs)
		closed.Close()
		wantFallback(t, at(closed, 60).Narrate(t.Context(), advice), StatusUnavailable, "refused")
	}
}

func TestNoAdviceSendsNothing(t *testing.T) {
	s := serve(t, says(goodCards))
	wantFallback(t, s.completions(t).Narrate(t.Context(), nil), StatusNotNeeded, "no advice")
	if len(s.requests()) > 0 {
		t.Error("a request was sent")
	}
}

func TestTheKeyTravelsOnlyInItsHeader(t *testing.T) {
	const key = "swordfish/0123456789"
	for name, handler := range map[string]http.HandlerFunc{
		"in an error":     raw(401, "bad key "+key),
		"escaped":         raw(401, `{"error":"swordfish\/0123456789"}`),
		"across the clip": raw(401, strings.Repeat("x", maxReasonChars-55)+key),
		"in a card":       says(`{"cards":[{"evidence_id":"a1","explanation":"sword\u200bfish/0123456789"}]}`),
		"as an id":        says(`{"cards":[{"evidence_id":"` + key + `"}]}`),
	} {
		t.Setenv("MY_LLM", key+"\n")
		s := serve(t, handler)
		c := configure(t, object{"endpoint": s.URL, "api_key_env": "MY_LLM"})
		if saved := encode(c.Narrate(t.Context(), advice)); strings.Contains(saved, "sword") || !strings.Contains(saved, "[key]") {
			t.Errorf("%s: the narrative is %s", name, saved)
		}
		if got := s.requests()[0]; got.authorization != "Bearer "+key || strings.Contains(got.body, "sword") {
			t.Errorf("%s: the request is %v", name, got)
		}

		t.Setenv("MY_LLM", "")
		wantFallback(t, c.Narrate(t.Context(), advice), StatusUnavailable, "$MY_LLM")
		if len(s.requests()) != 1 {
			t.Errorf("%s: a request went out without the key", name)
		}
	}
}

func TestProseCannotSteerATerminal(t *testing.T) {
	s := serve(t, says(`{"cards":[{"evidence_id":"a1","explanation":"\u001b[2Jok\r\u202e!"}],"verdict":"pass"}`))
	if n := s.completions(t).Narrate(t.Context(), advice); len(n.Cards) != 1 || n.Cards[0].Explanation != "[2Jok!" {
		t.Errorf("got %+v", n)
	}
}

func TestChoose(t *testing.T) {
	for reply, want := range map[string]struct{ id, failure string }{
		`{"experiment_id":"experiment-2"}`: {id: "experiment-2"},
		`{"experiment_id":"stop"}`:         {id: Stop},
		`{"experiment_id":"experiment-9"}`: {failure: "unknown experiment"},
		`{}`:                               {failure: "no experiment_id"},
		`{"experiment_id":"stop","cards":[{"evidence_id":"zz","explanation":"x"}]}`: {failure: "unknown evidence id"},
	} {
		s := serve(t, says(reply))
		id, err := s.completions(t).Choose(t.Context(), advice, menu)
		if id != want.id || want.failure == "" && err != nil {
			t.Errorf("%s gave %q, %v", reply, id, err)
		}
		if want.failure != "" {
			wantError(t, err, want.failure)
		}
		if body := s.requests()[0].body; !strings.Contains(body, "Profile parse/floats") {
			t.Errorf("the menu is not in %s", body)
		}
	}
}

func TestCheckListsModelsAndSendsNoEvidence(t *testing.T) {
	s := serve(t, raw(200, `{"data":[{"id":"tiny"}],"models":[{"name":"tiny:latest"}]}`))
	if names, err := s.completions(t).Check(t.Context()); err != nil || !slices.Equal(names, []string{"tiny"}) {
		t.Errorf("got %q, %v", names, err)
	}
	ollama := func(model string) *Config {
		return configure(t, object{"protocol": "ollama", "endpoint": s.URL + "/api/chat", "model": model})
	}
	if names, err := ollama("tiny").Check(t.Context()); err != nil || !slices.Equal(names, []string{"tiny:latest"}) {
		t.Errorf("got %q, %v", names, err)
	}
	_, err := ollama("huge").Check(t.Context())
	wantError(t, err, `no model "huge"`)
	tags := received{method: "GET", path: "/api/tags"}
	if got := s.requests(); !slices.Equal(got, []received{{method: "GET", path: "/v1/models"}, tags, tags}) {
		t.Errorf("sent %v", got)
	}
}
