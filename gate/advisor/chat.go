package advisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The bounds of a conversation, counting both sides.
const (
	maxMessages          = 21
	maxConversationChars = 32_000
)

const chatRules = groundRules + "Answer the maintainer's questions briefly, in plain text. Say so when the evidence does not hold the answer."

// ErrChatFull marks a message that a conversation has no room for.
var ErrChatFull = errors.New("the conversation is full")

// Chat is a bounded conversation about one set of advice.
type Chat struct {
	config   *Config
	evidence string
	turns    []provider.Message
}

// Chat starts a conversation. Nothing is sent before the first message.
func (c *Config) Chat(advice []report.Recommendation) *Chat {
	return &Chat{config: c, evidence: encode(question{project(advice, c.maxEvidenceChars).rows, []Experiment{}})}
}

// Request is what [Chat.Say] would send.
func (c *Chat) Request(message string) (*Request, error) {
	turns := append(slices.Clone(c.turns), provider.Message{Role: "user", Content: message})
	chars := 0
	for _, turn := range turns {
		chars += utf8.RuneCountInString(turn.Content)
	}
	switch {
	case strings.TrimSpace(message) == "":
		return nil, errors.New("the message is blank")
	case utf8.RuneCountInString(message) > maxTextChars:
		return nil, fmt.Errorf("the message is over the limit of %d characters", maxTextChars)
	case len(turns) > maxMessages || chars > maxConversationChars:
		return nil, fmt.Errorf("%w: it holds up to %d messages and %d characters", ErrChatFull, maxMessages, maxConversationChars)
	}
	// Many chat templates insist that roles alternate, so the evidence opens
	// the first message and is not one of its own.
	request := c.config.request(provider.TaskChat, chatRules, c.evidence+"\n\n"+turns[0].Content, nil)
	request.body.Messages = append(request.body.Messages, turns[1:]...)
	return request, nil
}

// Say sends a message and returns the unverified reply. A failed exchange
// leaves the conversation as it was.
func (c *Chat) Say(ctx context.Context, message string) (string, error) {
	request, err := c.Request(message)
	if err != nil {
		return "", err
	}
	reply, err := request.send(ctx)
	if err != nil {
		return "", err
	}
	text, err := c.config.plain(reply)
	if err != nil {
		return "", err
	}
	c.turns = append(c.turns, provider.Message{Role: "user", Content: message}, provider.Message{Role: "assistant", Content: text})
	return text, nil
}
