package provider

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
)

// Completions speaks the Chat Completions protocol.
type Completions struct {
	Endpoint
	Model Model
	// Strict has the server enforce the reply's schema, and not merely ask for JSON.
	Strict bool
}

// openAI matches the addresses of OpenAI's own models. Those that reason refuse
// max_tokens and any temperature, while other servers may know only max_tokens.
var openAI = regexp.MustCompile(`(?i)^https://([\w.-]+\.)?(api\.openai|openai\.azure)\.com[:/]`)

// Encode implements [Provider].
func (c Completions) Encode(r Request) ([]byte, error) {
	body := map[string]any{"model": c.Model.Name, "messages": r.Messages, "stream": false}
	if openAI.MatchString(c.URL) {
		body["max_completion_tokens"] = c.Model.MaxTokens
	} else {
		body["max_tokens"], body["temperature"] = c.Model.MaxTokens, 0
	}
	switch {
	case r.Schema != nil && c.Strict:
		body["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": r.Task, "strict": true, "schema": r.Schema},
		}
	case r.Schema != nil:
		body["response_format"] = map[string]any{"type": "json_object"}
	}
	return json.Marshal(body)
}

// Send implements [Provider].
func (c Completions) Send(ctx context.Context, r Request) (Reply, error) {
	body, err := c.Encode(r)
	if err != nil {
		return Reply{}, err
	}
	var reply struct {
		Choices []struct {
			Message      Message `json:"message"`
			FinishReason string  `json:"finish_reason"`
		} `json:"choices"`
		Usage struct {
			Input  *int `json:"prompt_tokens"`
			Output *int `json:"completion_tokens"`
		} `json:"usage"`
	}
	if err := c.exchange(ctx, http.MethodPost, c.URL, body, &reply); err != nil {
		return Reply{}, err
	}
	if len(reply.Choices) == 0 {
		return Reply{}, errors.New("the reply has no choices: is the endpoint one for Chat Completions?")
	}
	return Reply{
		Text: reply.Choices[0].Message.Content, CutOff: reply.Choices[0].FinishReason == "length",
		InputTokens: reply.Usage.Input, OutputTokens: reply.Usage.Output,
	}, nil
}

// Check implements [Provider]. It does not look for the configured model in the
// list, because a server with one model answers to any name.
func (c Completions) Check(ctx context.Context) ([]string, error) {
	var reply struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if err := c.list(ctx, "/chat/completions", "/models", &reply); err != nil {
		return nil, err
	}
	var names []string
	for _, model := range reply.Data {
		names = append(names, model.ID)
	}
	if len(names) == 0 {
		return nil, errors.New("the server lists no models")
	}
	return names, nil
}
