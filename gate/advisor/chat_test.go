package advisor

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAChatKeepsItsTurnsAndForgetsFailedOnes(t *testing.T) {
	var calls atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			says(strings.Repeat("x", maxTextChars+1))(w, r)
		} else {
			says("Because.")(w, r)
		}
	})
	chat := s.completions(t).Chat(advice)
	for _, message := range []string{"Why?", "Lost?", "And then?"} {
		reply, err := chat.Say(t.Context(), message)
		if message == "Lost?" {
			wantError(t, err, "over the limit of 16000")
		} else if reply != "Because." {
			t.Fatalf("got %q, %v", reply, err)
		}
	}
	last := decode(t, s.requests()[2].body)
	turns := encode(last["messages"].([]any)[1:])
	const end = `\n\nWhy?","role":"user"},{"content":"Because.","role":"assistant"},{"content":"And then?","role":"user"}]`
	if !strings.HasSuffix(turns, end) || !strings.Contains(turns, "runtime_dispatch") || last["response_format"] != nil {
		t.Errorf("the last request is %v", last)
	}
}

func TestAChatIsBounded(t *testing.T) {
	for message, want := range map[string]int{"More?": 11, strings.Repeat("é", 10_000): 3} {
		s := serve(t, says("Yes."))
		chat := s.completions(t).Chat(advice)
		var err error
		for i := 0; err == nil && i < 100; i++ {
			_, err = chat.Say(t.Context(), message)
		}
		if !errors.Is(err, ErrChatFull) || len(s.requests()) != want {
			t.Errorf("%v after %d requests, want %d", err, len(s.requests()), want)
		}
	}
}
