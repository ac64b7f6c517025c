package advisor

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
)

// Limits on what an advisor says, in characters.
const (
	maxExplanationChars = 2000
	maxTextChars        = 16_000
	maxReasonChars      = 400
)

func (c *Config) key() string { return provider.Endpoint{KeyVariable: c.keyVariable}.Key() }

// clean makes a text from the other side fit to keep and print: it can neither
// steer a terminal nor repeat the key.
func (c *Config) clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text)
	if key := c.key(); key != "" {
		text = strings.NewReplacer(key, "[key]", strings.ReplaceAll(key, "/", `\/`), "[key]").Replace(text)
	}
	return strings.TrimSpace(text)
}

// line is a text cleaned and cut to one short line.
func (c *Config) line(text string) string {
	return clip(strings.Join(strings.Fields(c.clean(text)), " "), maxReasonChars)
}

// prose cleans a text that must be neither blank nor too long.
func (c *Config) prose(text string, maxChars int) (string, error) {
	if n := utf8.RuneCountInString(text); n > maxChars {
		return "", fmt.Errorf("the reply has a text of %d characters, over the limit of %d", n, maxChars)
	}
	if text = c.clean(text); text == "" {
		return "", errors.New("the reply has a blank text")
	}
	return text, nil
}

// plain accepts a reply that is all prose.
func (c *Config) plain(reply provider.Reply) (string, error) {
	text, err := c.prose(reply.Text, maxTextChars)
	switch {
	case !reply.CutOff:
		return text, err
	case err != nil:
		// A model that reasons may use up its tokens before it says anything.
		return "", c.cutOff()
	}
	return text + " [cut off at max_tokens]", nil
}

func (c *Config) cutOff() error {
	return fmt.Errorf("the reply was cut off at max_tokens (%d)", c.maxTokens)
}

func clip(text string, maxChars int) string {
	if utf8.RuneCountInString(text) <= maxChars {
		return text
	}
	return string([]rune(text)[:maxChars-1]) + "…"
}

// Visible spells out the characters that a terminal would obey or hide, so
// that a patch is seen as it is, and breaks up what a CI runner would obey.
func Visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if invisible(r) {
			fmt.Fprintf(&shown, "<%U>", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return runnerCommand.ReplaceAllString(shown.String(), "$1$3 $2$4")
}

var runnerCommand = regexp.MustCompile(`(?m)^(\s*:)(:)|(##)(\[)`)

func invisible(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) }
