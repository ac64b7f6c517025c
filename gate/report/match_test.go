package report

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"parse/*", "parse/floats/big", true}, {"parse", "parse/floats", true}, {"parse", "parser", false},
		{"*floats", "parse/floats", true}, {"s?rt", "sört", true}, {"a[1]", "a[1]", true}, {"a[1]", "a1", false},
		{`\*`, "*", true}, {`\*`, "x", false}, {"*a*b", "aab_", false}, {"", "a", false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func FuzzLiteralMatchesItsName(f *testing.F) {
	for _, name := range []string{`A*b`, `A\b`, `x?`, `\`, "α/β"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if !Match(Literal(name), name) || Match(Literal(name), name+"x") {
			t.Errorf("%q does not select just %q", Literal(name), name)
		}
	})
}

func FuzzMatchAgreesWithARegularExpression(f *testing.F) {
	for _, seed := range [][2]string{{"*?b", "éb/c"}, {`\é*`, "é"}, {"??", "é"}, {"*a*b", "a/ab_"}, {`a\`, `a\`}} {
		f.Add(seed[0], seed[1])
	}
	part := regexp.MustCompile(`(?s)\\?.`)
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(name) {
			return
		}
		translated := part.ReplaceAllStringFunc(pattern, func(found string) string {
			if wild, ok := map[string]string{"*": ".*", "?": ".", `\`: `[^\s\S]`}[found]; ok {
				return wild
			}
			return regexp.QuoteMeta(strings.TrimPrefix(found, `\`))
		})
		if want := regexp.MustCompile(`(?s)^` + translated + `(/|$)`).MatchString(name); Match(pattern, name) != want {
			t.Errorf("Match(%q, %q) is not %v", pattern, name, want)
		}
	})
}
