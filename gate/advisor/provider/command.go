package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
)

// commandSchema names the JSON that a command reads.
const commandSchema = "perfgate-advisor-request/1"

// Command gives a program the request as JSON on standard input, and takes its
// standard output as the reply. For [TaskImplement] the input is a plain
// prompt and the program runs in the workspace, as coding agents expect.
type Command struct {
	Program
	Model Model
}

// Encode implements [Provider].
func (c Command) Encode(r Request) ([]byte, error) {
	if r.Task == TaskImplement {
		return []byte(r.prompt()), nil
	}
	return json.Marshal(map[string]any{
		"schema_version": commandSchema, "task": r.Task, "model": c.Model.Name, "max_tokens": c.Model.MaxTokens,
		"messages": append([]Message{}, r.Messages...), "reply_schema": r.Schema,
	})
}

// Send implements [Provider].
func (c Command) Send(ctx context.Context, r Request) (Reply, error) {
	input, err := c.Encode(r)
	if err != nil {
		return Reply{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	child, err := c.prepare(ctx)
	if err != nil {
		return Reply{}, err
	}
	defer child.release()
	output := &capture{full: stop}
	if r.Task == TaskImplement {
		if !filepath.IsAbs(child.Path) {
			child.Path = filepath.Join(child.Dir, child.Path)
		}
		child.Dir, child.Env = r.Workspace, append(child.Env, "PWD="+r.Workspace)
		// An agent's result is its edits, however much it prints on the way.
		output.full = nil
	}
	child.Stdin, child.Stdout = bytes.NewReader(input), output
	if err := child.start(); err != nil {
		return Reply{}, err
	}
	err = child.Wait()
	text, dropped := output.text()
	switch {
	case dropped && output.full != nil:
		return Reply{}, errOversized
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return Reply{}, child.explain(err)
	}
	return Reply{Text: text}, nil
}

// Check implements [Provider]. Each line that the program prints is a model.
func (c Command) Check(ctx context.Context) ([]string, error) {
	reply, err := c.Send(ctx, Request{Task: TaskCheck})
	return strings.FieldsFunc(reply.Text, func(r rune) bool { return r == '\n' }), err
}
