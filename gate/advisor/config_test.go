package advisor

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestBadConfigurationsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       "line 1: not JSON",
		"{\n\"model\": \"m\",\n}":                "line 3: not JSON",
		`[]`:                                     "cannot be a JSON array",
		`null`:                                   "cannot be a JSON null",
		"{\"model\": \"\xe9\"}":                  "not UTF-8",
		"{\n\"Model\": \"m\"}":                   `line 2: unknown key "Model"; the nearest is "model"`,
		`{"timeout": "90"}`:                      "timeout must be a number",
		`{"timeout": 0}`:                         "timeout must be above 0",
		`{"max_tokens": 5000}`:                   "max_tokens must be from",
		`{"max_evidence_chars": 10}`:             "max_evidence_chars must be from",
		`{"model": " "}`:                         "model must not be blank",
		`{"protocol": "grpc"}`:                   `protocol is "grpc"`,
		`{"provider_package": "MyProvider"}`:     `set protocol to "command"`,
		`{"api_key_env": "sk-hunter2"}`:          "not the key itself",
		`{"protocol": "command"}`:                "needs command",
		`{"protocol": "command", "command":"x"}`: "command must be a list",
		`{"command": ["x"]}`:                     "command is only for",
		`{"mcp_version": "2025-06-18"}`:          "mcp_version must be",
		`{"mcp_arguments": {"prompt": "x"}}`:     "carries the prompt",
		`{"protocol": "mcp_http"}`:               "mcp_tool must name a tool",

		`{"protocol": "mcp_http", "mcp_tool": "ask"}`:                  "endpoint must be an http",
		`{"endpoint": "file:///advisor"}`:                              "endpoint must be an http",
		`{"endpoint": "http://me:hunter2@localhost/v1"}`:               "no user, query or fragment",
		`{"endpoint": "http://localhost/v1?key=hunter2"}`:              "no user, query or fragment",
		`{"endpoint": "https://models.invalid/v1"}`:                    "allow_remote",
		`{"endpoint": "http://127.0.0.1.models.invalid/v1"}`:           "allow_remote",
		`{"endpoint": "http://localhost.models.invalid/v1"}`:           "allow_remote",
		`{"endpoint": "http://models.invalid/", "allow_remote": true}`: "must use https",
	} {
		_, err := Parse([]byte(text))
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error repeats a secret: %v", err)
		}
	}
}

func TestGoodConfigurations(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\"protocol\": \"ollama\"}")
	for text, want := range map[string]string{
		`{}`:                               "http://127.0.0.1:8081/v1/chat/completions",
		wide:                               "http://127.0.0.1:11434/api/chat",
		"\ufeff{\"protocol\": \"ollama\"}": "http://127.0.0.1:11434/api/chat",
		`{"endpoint": "http://[::1]:9/x", "provider_package": ""}`:                           "http://[::1]:9/x",
		`{"endpoint": "https://models.invalid/x", "allow_remote": true, "api_key_env": "K"}`: "https://models.invalid/x (with $K as a bearer token)",
	} {
		if c, err := Parse([]byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if c.Destination() != want {
			t.Errorf("%q goes to %s, want %s", text, c.Destination(), want)
		}
	}
}

func loadAgent(t *testing.T, values object) (*Agent, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"agent.json": encode(values)})
	return LoadAgent(filepath.Join(dir, "agent.json"))
}

func TestAnAgentsArgumentsCannotBeOverridden(t *testing.T) {
	for want, values := range map[string]object{
		"must differ":           {"mcp_prompt_argument": "workspace"},
		"carries the workspace": {"mcp_arguments": object{"workspace": "elsewhere"}},
		"carries the prompt":    {"mcp_prompt_argument": "task", "mcp_arguments": object{"task": "other"}},
		"must not be blank":     {"mcp_workspace_argument": ""},
	} {
		values["protocol"], values["command"], values["mcp_tool"] = "mcp_stdio", []string{"server"}, "edit"
		_, err := loadAgent(t, values)
		wantError(t, err, want)
	}
	_, err := loadAgent(t, object{"protocol": "ollama"})
	wantError(t, err, "cannot edit files")
}
