package main

import (
	"strings"
	"testing"
)

func TestSummary(t *testing.T) {
	const (
		start = `{"Action":"start","Package":"p"}{"Action":"pass","Package":"p","Test":"TestA"}`
		pass  = `{"Action":"pass","Package":"p"}`
		fail  = `{"Action":"fail","Package":"p"}`
		says  = `{"Action":"output","Package":"p","Test":"TestB","Output":"the reason\n"}`
		skips = `{"Action":"output","Package":"p","Test":"TestB","Output":"--- SKIP\n"}{"Action":"skip","Package":"p","Test":"TestB"}`
	)
	for _, c := range []struct {
		events, want string
		ok           bool
	}{
		{start + pass, "1 passed, 0 skipped, 0 failed", true},
		{start + says + skips + pass, "SKIPPED p TestB: the reason", true},
		{start + says + `{"Action":"fail","Package":"p","Test":"TestB"}` + fail, "FAILED  p TestB", false},
		{start + says + fail, "the reason", false},
		{start, "p did not finish", false},
		{start + pass + "go: no such module", "reading the results", false},
		{"", "0 passed", false},
	} {
		var out strings.Builder
		if ok := summarise(strings.NewReader(c.events), &out); ok != c.ok || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s\ngave %v and\n%s\nwant %v and %q", c.events, ok, &out, c.ok, c.want)
		}
	}
}
