package advisor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TestMain lets the test binary be an MCP server on standard input and output.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "serve-mcp") {
		_ = toolServer().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	os.Exit(m.Run())
}

func toolServer() *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "tools", Version: "1"}, &mcp.ServerOptions{PageSize: 2})
	text := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	add := func(name string, reply func(arguments map[string]string) *mcp.CallToolResult, more ...string) {
		properties := object{"prompt": object{"type": "string"}}
		for _, argument := range more {
			properties[argument] = object{"type": "string"}
		}
		s.AddTool(&mcp.Tool{Name: name, InputSchema: objectSchema(properties)}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var arguments map[string]string
			err := json.Unmarshal(r.Params.Arguments, &arguments)
			return reply(arguments), err
		})
	}
	add("echo", func(a map[string]string) *mcp.CallToolResult { return text(encode(a)) }, "style")
	add("cards", func(map[string]string) *mcp.CallToolResult { return text(goodCards) })
	add("structured", func(map[string]string) *mcp.CallToolResult {
		result := text("See the structured content.")
		result.StructuredContent = json.RawMessage(goodCards)
		return result
	})
	add("broken", func(map[string]string) *mcp.CallToolResult {
		result := text("out of credit")
		result.IsError = true
		return result
	})
	add("huge", func(map[string]string) *mcp.CallToolResult { return text(strings.Repeat("x", 2_000_000)) })
	add("write", func(a map[string]string) *mcp.CallToolResult {
		return text(fmt.Sprint(os.WriteFile(filepath.Join(a["workspace"], "src", "new.jl"), []byte("1\n"), 0o644)))
	}, "workspace")
	return s
}

func serveTools(t *testing.T, options mcp.StreamableHTTPOptions) *server {
	t.Helper()
	tools := toolServer()
	return serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &options).ServeHTTP)
}

// eachMCP runs test for every transport and revision. Its second argument adds
// the connection to a configuration.
func eachMCP(t *testing.T, test func(*testing.T, func(object) object)) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range mcpVersions {
		stateless := version == "2026-07-28"
		for name, connection := range map[string]object{
			"stdio":  {"protocol": "mcp_stdio", "command": []string{self, "serve-mcp"}},
			"events": {"protocol": "mcp_http", "endpoint": serveTools(t, mcp.StreamableHTTPOptions{Stateless: stateless}).URL},
			"json":   {"protocol": "mcp_http", "endpoint": serveTools(t, mcp.StreamableHTTPOptions{Stateless: stateless, JSONResponse: true}).URL},
		} {
			t.Run(name+" "+version, func(t *testing.T) {
				t.Parallel()
				test(t, func(values object) object {
					maps.Copy(values, connection)
					values["mcp_version"] = version
					return values
				})
			})
		}
	}
}

func TestMCPReplies(t *testing.T) {
	eachMCP(t, func(t *testing.T, connected func(object) object) {
		echo := configure(t, connected(object{"mcp_tool": "echo", "mcp_arguments": object{"style": "short"}}))
		shown, _ := echo.NarrationRequest(advice).Bytes()
		n := echo.Narrate(t.Context(), advice)
		if want := encode(decode(t, string(shown))["arguments"]); n.Text != want || !strings.Contains(want, "runtime_dispatch") {
			t.Errorf("the tool got %+v, and %s was shown", n, want)
		}
		_, err := echo.Choose(t.Context(), advice, menu)
		wantError(t, err, "a text reply cannot choose")
		if names, err := echo.Check(t.Context()); err != nil || strings.Join(names, " ") != "broken cards echo huge structured write" {
			t.Errorf("got %q, %v", names, err)
		}
		for _, tool := range []string{"cards", "structured"} {
			wantGoodCards(t, configure(t, connected(object{"mcp_tool": tool, "mcp_response": "structured"})).Narrate(t.Context(), advice))
		}
	})
}

func TestMCPFailures(t *testing.T) {
	eachMCP(t, func(t *testing.T, connected func(object) object) {
		for want, values := range map[string]object{
			"the tool failed: out of credit": {"mcp_tool": "broken"},
			`has no tool "absent"`:           {"mcp_tool": "absent"},
			`requires the argument "style"`:  {"mcp_tool": "echo"},
			`has no argument "question"`:     {"mcp_tool": "cards", "mcp_prompt_argument": "question", "mcp_arguments": object{"prompt": ""}},
			"over the limit of 1000000":      {"mcp_tool": "huge"},
		} {
			wantFallback(t, configure(t, connected(values)).Narrate(t.Context(), advice), StatusError, want)
		}
	})
}

func TestMCPAgreesOnTheNewestRevisionThatBothSpeak(t *testing.T) {
	for version, stateless := range map[string]bool{"2026-07-28": true, "2025-11-25": false} {
		s := serveTools(t, mcp.StreamableHTTPOptions{Stateless: stateless})
		c := configure(t, object{
			"protocol": "mcp_http", "endpoint": s.URL, "mcp_tool": "cards", "mcp_response": "structured",
		})
		wantGoodCards(t, c.Narrate(t.Context(), advice))
		for _, request := range s.requests() {
			// Only the newer revision repeats itself in every request.
			if strings.Contains(request.body, "tools/call") && strings.Contains(request.body, "2026-07-28") != stateless {
				t.Errorf("a server of %s was sent %s", version, request.body)
			}
		}
	}
}

func TestMCPIsNeverDowngradedFromANamedRevision(t *testing.T) {
	s := serveTools(t, mcp.StreamableHTTPOptions{})
	c := configure(t, object{"protocol": "mcp_http", "endpoint": s.URL, "mcp_tool": "cards", "mcp_version": "2026-07-28"})
	wantFallback(t, c.Narrate(t.Context(), advice), StatusError, "the server speaks MCP 2025-11-25, and mcp_version is 2026-07-28")
	for _, request := range s.requests() {
		if strings.Contains(request.body, "tools/call") {
			t.Errorf("the evidence was sent: %s", request.body)
		}
	}
}

func TestAnMCPToolEditsOnlyTheCheckout(t *testing.T) {
	eachMCP(t, func(t *testing.T, connected func(object) object) {
		repo := smallPackage(t)
		agent, err := loadAgent(t, connected(object{"mcp_tool": "write"}))
		if err != nil {
			t.Fatal(err)
		}
		p, err := agent.Implement(t.Context(), job(repo))
		if err != nil || !slices.Equal(p.Files, []string{"src/new.jl"}) || repo.Git("status", "--porcelain") != "" {
			t.Errorf("got %+v, %v", p, err)
		}

		agent, _ = loadAgent(t, connected(object{"mcp_tool": "cards"}))
		_, err = agent.Implement(t.Context(), job(repo))
		wantError(t, err, `has no argument "workspace"`)
	})
}
