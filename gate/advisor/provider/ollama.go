package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Ollama speaks Ollama's own chat protocol.
type Ollama struct {
	Endpoint
	Model Model
}

// Encode implements [Provider].
func (o Ollama) Encode(r Request) ([]byte, error) {
	body := map[string]any{
		"model": o.Model.Name, "messages": r.Messages, "stream": false,
		// A reasoning model would spend all of num_predict before it answers.
		"think":   false,
		"options": map[string]any{"temperature": 0, "num_predict": o.Model.MaxTokens},
	}
	if r.Schema != nil {
		body["format"] = r.Schema
	}
	return json.Marshal(body)
}

// Send implements [Provider].
func (o Ollama) Send(ctx context.Context, r Request) (Reply, error) {
	body, err := o.Encode(r)
	if err != nil {
		return Reply{}, err
	}
	var reply struct {
		Message    Message `json:"message"`
		DoneReason string  `json:"done_reason"`
		Input      *int    `json:"prompt_eval_count"`
		Output     *int    `json:"eval_count"`
	}
	if err := o.exchange(ctx, http.MethodPost, o.URL, body, &reply); err != nil {
		return Reply{}, err
	}
	return Reply{
		Text: reply.Message.Content, CutOff: reply.DoneReason == "length",
		InputTokens: reply.Input, OutputTokens: reply.Output,
	}, nil
}

// Check implements [Provider].
func (o Ollama) Check(ctx context.Context) ([]string, error) {
	var reply struct {
		Models []struct {
			Name string `json:"name"`
		} `json:"models"`
	}
	if err := o.list(ctx, "/chat", "/tags", &reply); err != nil {
		return nil, err
	}
	var names []string
	for _, model := range reply.Models {
		names = append(names, model.Name)
	}
	configured := func(name string) bool {
		return strings.EqualFold(name, o.Model.Name) || strings.EqualFold(name, o.Model.Name+":latest")
	}
	if !slices.ContainsFunc(names, configured) {
		return names, fmt.Errorf("the server has no model %q, and perfgate downloads none", o.Model.Name)
	}
	return names, nil
}
