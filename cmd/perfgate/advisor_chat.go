package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor"
)

type advisorChatVerb struct {
	askingFlags
	Message []string `short:"m" sep:"none" placeholder:"TEXT" help:"A message to send. Without one: each line of standard input."`
}

func (*advisorChatVerb) Help() string {
	return "Examples:\n\n  perfgate advisor chat perfgate-report --advisor-config perf/advisor.json\n" +
		`  perfgate advisor chat --advisor-config perf/advisor.json -m "What should I try first?"`
}

func (v *advisorChatVerb) Run(ctx context.Context, c *console) error {
	model, advice, err := v.open(c)
	if err != nil {
		return err
	}
	chat, next := model.Chat(advice), v.messages(ctx, c)
	typing := len(v.Message) == 0 && isTerminal(c.Stdin)
	for {
		if typing {
			fmt.Fprint(c.Stderr, "you (Ctrl-D ends)> ")
		}
		message, err := next()
		if err != nil || message == "" {
			return err
		}
		if v.ShowRequest {
			request, err := chat.Request(message)
			if err != nil {
				return err
			}
			return showRequest(c, request)
		}
		switch reply, err := chat.Say(ctx, message); {
		case err == nil:
			fmt.Fprintln(c.Stdout, "Advisor (unverified):")
			printUnverified(c, reply)
		case typing && ctx.Err() == nil && !errors.Is(err, advisor.ErrChatFull):
			fmt.Fprintln(c.Stderr, "No reply:", err)
		default:
			return err
		}
	}
}

// messages returns a function that gives the next message, or "" at the end.
func (v *advisorChatVerb) messages(ctx context.Context, c *console) func() (string, error) {
	lines := bufio.NewScanner(c.Stdin)
	// A read cannot be interrupted, so it waits where Ctrl-C need not.
	messages := make(chan string)
	send := func(message string) {
		if strings.TrimSpace(message) != "" {
			select {
			case messages <- message:
			case <-ctx.Done():
			}
		}
	}
	go func() {
		defer close(messages)
		for _, message := range v.Message {
			send(message)
		}
		for len(v.Message) == 0 && ctx.Err() == nil && lines.Scan() {
			send(lines.Text())
		}
	}()
	return func() (string, error) {
		select {
		case message, more := <-messages:
			if !more && lines.Err() != nil {
				return "", fmt.Errorf("reading a message: %w", lines.Err())
			}
			return message, ctx.Err()
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
