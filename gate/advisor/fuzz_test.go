package advisor

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Nothing is sent: a configuration is only read, and its request shown.
func FuzzConfiguration(f *testing.F) {
	for _, seed := range []string{
		`{}`, "\ufeff{\r\n\"protocol\": \"ollama\", \"timeout\": 1e3}", `{"endpoint": "https://models.invalid/x", "allow_remote": true}`,
		`{"protocol": "mcp_stdio", "command": ["x"], "mcp_tool": "t", "mcp_arguments": {"a": [null]}}`, `{"endpoint": "http://[::1]:9/x"}`, `{"modle": `,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if err != nil {
			return
		}
		if _, err := c.NarrationRequest(advice).Bytes(); err != nil {
			t.Fatal(err)
		}
		if address, _ := url.Parse(c.endpoint); !c.isProgram() && (!c.allowRemote || address.Scheme != "https") {
			if ip, _ := netip.ParseAddr(address.Hostname()); !ip.IsLoopback() && address.Hostname() != "localhost" {
				t.Fatalf("evidence may go to %s", c.endpoint)
			}
		}
	})
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{goodCards, "```json\n" + goodCards + "```", `{"experiment_id":"e"}`, `{"cards":[{"evidence_id":"b2","explanation":"\u001b[2J\n ::x ##[y"}]}`, "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.Lines(Visible(text)) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsFunc(line, invisible) {
				t.Fatalf("a terminal or a runner would obey %q", line)
			}
		}
		a, err := defaults().accept(provider.Reply{Text: text}, map[string]string{"b2": "real"}, map[string]string{"e": "real"})
		if err != nil {
			return
		}
		if len(a.Cards) > 1 || a.ExperimentID != "" && a.ExperimentID != Stop && a.ExperimentID != "real" {
			t.Fatalf("accepted %+v", a)
		}
		for _, card := range a.Cards {
			if card.EvidenceID != "real" || card.Explanation == "" || strings.ContainsFunc(card.Explanation, invisible) {
				t.Fatalf("accepted %+v", card)
			}
		}
	})
}

func FuzzAPathNeverLeaves(f *testing.F) {
	f.Add("Look at ", ", then run it.")
	f.Add("(", ":12)\nStacktrace:")
	f.Add(strings.Repeat("é", 595), "```")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, "Zq") {
			return
		}
		sent := publicText(before+" /home/Zq Zq/src/Zq.jl "+after, report.Recommendation{})
		if strings.Contains(sent, "Zq") || utf8.RuneCountInString(sent) > maxFieldChars {
			t.Fatalf("would send %q", sent)
		}
	})
}
