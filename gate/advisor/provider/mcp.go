package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxToolPages bounds the listing of a server that always offers another page.
const maxToolPages = 32

// MCP calls one tool of a Model Context Protocol server.
type MCP struct {
	Server
	// Version is the protocol revision. When it is empty, the newest that both ends speak is agreed on.
	Version string
	Tool    string
	// PromptArgument and WorkspaceArgument name the tool's parameters that
	// perfgate fills in; Arguments holds the others.
	PromptArgument, WorkspaceArgument string
	Arguments                         map[string]json.RawMessage
}

// Server is a way to reach an MCP server: an [Endpoint] or a [Program].
type Server interface {
	Destination() string
	// open runs use with a transport, and leaves nothing behind.
	open(ctx context.Context, l *limit, use func(mcp.Transport) error) error
}

func (e Endpoint) open(ctx context.Context, l *limit, use func(mcp.Transport) error) error {
	// The library says goodbye on its own clock, which would outlast the deadline.
	session, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(exitGrace, end) })()
	return use(&mcp.StreamableClientTransport{
		Endpoint: e.URL, HTTPClient: &http.Client{Transport: bounded{guard{e, l}, session}}, MaxRetries: -1, DisableStandaloneSSE: true,
	})
}

// bounded ends every request when its session does.
type bounded struct {
	http.RoundTripper
	session context.Context
}

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(b.session, cancel)
	return b.RoundTripper.RoundTrip(request.WithContext(ctx))
}

func (p Program) open(ctx context.Context, l *limit, use func(mcp.Transport) error) error {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	child, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	defer child.release()
	input, err := child.StdinPipe()
	if err != nil {
		return err
	}
	output, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.start(); err != nil {
		return err
	}
	// A child of the server may hold the pipes open after the server is killed.
	defer context.AfterFunc(ctx, func() { _, _ = input.Close(), output.Close() })()
	err = use(&mcp.IOTransport{Reader: &limitedReader{ReadCloser: output, limit: l, perLine: true}, Writer: input})
	// The end of its input tells a server to exit.
	_ = input.Close()
	defer time.AfterFunc(exitGrace, kill).Stop()
	_ = child.Wait()
	if err != nil {
		return child.explain(err)
	}
	return nil
}

func (m MCP) arguments(r Request) map[string]any {
	arguments := map[string]any{}
	for name, value := range m.Arguments {
		arguments[name] = value
	}
	arguments[m.PromptArgument] = r.prompt()
	if r.Task == TaskImplement {
		arguments[m.WorkspaceArgument] = r.Workspace
	}
	return arguments
}

// Encode implements [Provider]. It gives the parameters of the tool call,
// without the protocol's envelope.
func (m MCP) Encode(r Request) ([]byte, error) {
	return json.Marshal(&mcp.CallToolParams{Name: m.Tool, Arguments: m.arguments(r)})
}

// Send implements [Provider].
func (m MCP) Send(ctx context.Context, r Request) (reply Reply, err error) {
	arguments := m.arguments(r)
	err = m.connect(ctx, func(session *mcp.ClientSession, tools map[string]*mcp.Tool) error {
		if err := m.accepts(tools, arguments); err != nil {
			return err
		}
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: m.Tool, Arguments: arguments})
		if err != nil {
			return err
		}
		reply.Text, err = resultText(result, r.Schema != nil)
		return err
	})
	return reply, err
}

// Check implements [Provider]. It calls no tool.
func (m MCP) Check(ctx context.Context) (names []string, err error) {
	err = m.connect(ctx, func(_ *mcp.ClientSession, tools map[string]*mcp.Tool) error {
		names = slices.Sorted(maps.Keys(tools))
		task := TaskCheck
		if m.WorkspaceArgument != "" {
			task = TaskImplement
		}
		return m.accepts(tools, m.arguments(Request{Task: task}))
	})
	return names, err
}

// connect runs use in a session, which is of exactly the configured revision if there is one.
func (m MCP) connect(ctx context.Context, use func(*mcp.ClientSession, map[string]*mcp.Tool) error) error {
	// With no capabilities, a server can ask for no roots, samples or input.
	client := mcp.NewClient(&mcp.Implementation{Name: "perfgate", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	var l limit
	err := m.open(ctx, &l, func(transport mcp.Transport) error {
		session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: m.Version})
		if err != nil {
			return err
		}
		defer func() { _ = session.Close() }()
		// The library takes the revision as a ceiling, and settles for an older one.
		if agreed := session.InitializeResult().ProtocolVersion; m.Version != "" && agreed != m.Version {
			return fmt.Errorf("the server speaks MCP %s, and mcp_version is %s", agreed, m.Version)
		}
		tools, err := listTools(ctx, session)
		if err != nil {
			return err
		}
		return use(session, tools)
	})
	if err != nil && l.passed.Load() {
		return errOversized
	}
	return err
}

func listTools(ctx context.Context, session *mcp.ClientSession) (map[string]*mcp.Tool, error) {
	tools, cursor := map[string]*mcp.Tool{}, ""
	for range maxToolPages {
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			tools[tool.Name] = tool
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("the server's list of tools is over %d pages long", maxToolPages)
}

// accepts checks that the tool exists and that the arguments fit it. A tool
// that ignored the workspace argument would edit some other folder.
func (m MCP) accepts(tools map[string]*mcp.Tool, arguments map[string]any) error {
	tool := tools[m.Tool]
	if tool == nil {
		return fmt.Errorf("the server has no tool %q; it has %q", m.Tool, slices.Sorted(maps.Keys(tools)))
	}
	schema, _ := tool.InputSchema.(map[string]any)
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if _, given := arguments[fmt.Sprint(name)]; !given {
			return fmt.Errorf("the tool %q requires the argument %q: name it in mcp_prompt_argument or mcp_arguments", m.Tool, name)
		}
	}
	declared, _ := schema["properties"].(map[string]any)
	for _, name := range []string{m.PromptArgument, m.WorkspaceArgument} {
		_, given := arguments[name]
		if _, known := declared[name]; given && !known && len(declared) > 0 {
			return fmt.Errorf("the tool %q has no argument %q; it has %q", m.Tool, name, slices.Sorted(maps.Keys(declared)))
		}
	}
	return nil
}

func resultText(result *mcp.CallToolResult, structured bool) (string, error) {
	var blocks []string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			blocks = append(blocks, block.Text)
		}
	}
	text := strings.Join(blocks, "\n")
	// Servers wrap a plain string as {"result": "..."}, so only a reply's own
	// fields make the structured content the reply.
	fields, _ := result.StructuredContent.(map[string]any)
	switch {
	case result.IsError:
		return "", fmt.Errorf("the tool failed: %s", text)
	case result.NeedsInput() || len(result.InputRequests) > 0:
		return "", errors.New("the tool asks for more input, which perfgate does not give")
	case structured && (fields["cards"] != nil || fields["experiment_id"] != nil):
		data, err := json.Marshal(fields)
		return string(data), err
	}
	return text, nil
}
