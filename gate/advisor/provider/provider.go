// Package provider carries one request to a model or tool and brings back its
// reply. It knows protocols, and nothing about evidence.
//
// A provider never retries, follows a redirect or installs anything. Replies
// and errors come from the other side and are not to be trusted.
package provider

import (
	"context"
	"errors"
	"strings"
)

// ErrUnavailable marks a provider that could not be reached or started.
var ErrUnavailable = errors.New("the advisor is unavailable")

// Provider speaks one protocol.
type Provider interface {
	// Destination says where requests go, for people to read.
	Destination() string
	// Encode returns the bytes that Send would deliver, and sends nothing.
	Encode(Request) ([]byte, error)
	// Send delivers the request and waits for the reply.
	Send(context.Context, Request) (Reply, error)
	// Check tests the connection and lists the models or tools on offer.
	// It may return both the list and an error.
	Check(context.Context) ([]string, error)
}

// Task says what a request is for.
type Task string

// The tasks.
const (
	TaskCheck     Task = "check"
	TaskNarrate   Task = "narrate"
	TaskChoose    Task = "choose"
	TaskChat      Task = "chat"
	TaskImplement Task = "implement"
)

// Request is what is asked, in no protocol's form.
type Request struct {
	Task     Task
	Messages []Message
	// Schema is the JSON Schema of the reply; nil asks for plain text.
	Schema map[string]any
	// Workspace is the folder to edit, for [TaskImplement].
	Workspace string
}

// Message is one turn of a conversation.
type Message struct {
	// Role is system, user or assistant.
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Reply is what came back.
type Reply struct {
	Text string
	// CutOff is true when the model ran into its limit of tokens.
	CutOff bool
	// InputTokens and OutputTokens are nil when they were not reported.
	InputTokens, OutputTokens *int
}

// Model is the choice of model and the length of its replies.
type Model struct {
	Name      string
	MaxTokens int
}

// prompt joins the messages, for protocols that take one text.
func (r Request) prompt() string {
	turns := make([]string, len(r.Messages))
	for i, m := range r.Messages {
		turns[i] = "[" + m.Role + "]\n" + m.Content
	}
	return strings.Join(turns, "\n\n")
}
