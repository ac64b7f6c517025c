// Package advisor lets a model explain advice, choose an experiment or propose
// a patch. It never lets one judge: nothing here takes part in a verdict.
//
// A model sees only a bounded projection of the advice. Its reply is checked
// against what it was shown, and any failure leaves the deterministic advice.
package advisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
	"github.com/perfgate-jl/perfgate/gate/files"
)

// Config is a checked advisor configuration.
type Config struct {
	protocol, endpoint, keyVariable, model, instructions string
	allowRemote                                          bool
	timeout                                              float64
	maxTokens, maxEvidenceChars                          int
	command                                              []string
	mcpTool, mcpVersion, mcpResponse                     string
	mcpPromptArgument, mcpWorkspaceArgument              string
	mcpArguments                                         map[string]json.RawMessage
	// providerPackage is PerfChecker's way to add a protocol, and is only refused.
	providerPackage string

	// dir is the folder that command runs in; see [provider.Program].
	dir string
}

// The values of protocol.
const (
	protocolCompletions = "chat_completions"
	protocolSchema      = "chat_completions_schema"
	protocolOllama      = "ollama"
	protocolMCPHTTP     = "mcp_http"
	protocolMCPStdio    = "mcp_stdio"
	protocolCommand     = "command"
)

var (
	protocols   = []string{protocolCompletions, protocolSchema, protocolOllama, protocolMCPHTTP, protocolMCPStdio, protocolCommand}
	mcpVersions = []string{"2026-07-28", "2025-11-25"}

	defaultEndpoints = map[string]string{
		protocolCompletions: "http://127.0.0.1:8081/v1/chat/completions",
		protocolSchema:      "http://127.0.0.1:8081/v1/chat/completions",
		protocolOllama:      "http://127.0.0.1:11434/api/chat",
	}

	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	toolName     = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
)

func defaults() *Config {
	return &Config{
		protocol: protocolCompletions, model: "local", timeout: 90, maxTokens: 512, maxEvidenceChars: 12_000,
		mcpResponse: "text", mcpPromptArgument: "prompt",
	}
}

// keys binds the file's keys to the fields.
func (c *Config) keys() map[string]any {
	return map[string]any{
		"protocol": &c.protocol, "endpoint": &c.endpoint, "allow_remote": &c.allowRemote, "api_key_env": &c.keyVariable,
		"model": &c.model, "timeout": &c.timeout, "max_tokens": &c.maxTokens, "max_evidence_chars": &c.maxEvidenceChars,
		"instructions": &c.instructions, "command": &c.command, "provider_package": &c.providerPackage,
		"mcp_tool": &c.mcpTool, "mcp_version": &c.mcpVersion, "mcp_response": &c.mcpResponse, "mcp_arguments": &c.mcpArguments,
		"mcp_prompt_argument": &c.mcpPromptArgument, "mcp_workspace_argument": &c.mcpWorkspaceArgument,
	}
}

// Load reads a configuration file. A command that it names runs in the file's folder.
func Load(path string) (*Config, error) { return load(path, defaults()) }

// Parse reads a configuration that has no place on disk, such as that of a
// pull request's base revision. A command that it names runs in an empty
// folder, so that a relative path cannot reach the change under review.
func Parse(data []byte) (*Config, error) { return parse(data, defaults()) }

func load(path string, c *Config) (*Config, error) {
	data, err := files.Read(path, files.MaxSettingsBytes)
	if err != nil {
		return nil, fmt.Errorf("reading the advisor's configuration: %w", err)
	}
	if c.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if c, err = parse(data, c); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(data []byte, c *Config) (*Config, error) {
	text, err := files.Text(data)
	if err != nil {
		return nil, err
	}
	var values map[string]json.RawMessage
	if err := files.DecodeJSON(text, &values); err != nil {
		return nil, err
	}
	if values == nil {
		return nil, errors.New("it cannot be a JSON null")
	}
	keys := c.keys()
	names := slices.Sorted(maps.Keys(keys))
	if err := files.CheckJSONKeys(text, names); err != nil {
		return nil, err
	}
	for _, key := range names {
		if value, set := values[key]; set && json.Unmarshal(value, keys[key]) != nil {
			return nil, fmt.Errorf("%s must be %s", key, kindOf(keys[key]))
		}
	}
	if c.endpoint == "" {
		c.endpoint = defaultEndpoints[c.protocol]
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	return c, nil
}

func kindOf(field any) string {
	switch field.(type) {
	case *string:
		return "a string"
	case *bool:
		return "true or false"
	case *int:
		return "a whole number"
	case *float64:
		return "a number"
	case *[]string:
		return `a list of strings, such as ["./ask", "--brief"]`
	default:
		return "an object"
	}
}

func (c *Config) isMCP() bool { return c.protocol == protocolMCPHTTP || c.protocol == protocolMCPStdio }

func (c *Config) isProgram() bool {
	return c.protocol == protocolCommand || c.protocol == protocolMCPStdio
}

// isStructured reports whether replies are JSON that names ids.
func (c *Config) isStructured() bool { return !c.isMCP() || c.mcpResponse == "structured" }

func (c *Config) validate() error {
	extra, _ := json.Marshal(c.mcpArguments)
	_, setsPrompt := c.mcpArguments[c.mcpPromptArgument]
	_, setsWorkspace := c.mcpArguments[c.mcpWorkspaceArgument]
	for _, rule := range []struct {
		holds   bool
		message string
	}{
		{c.providerPackage == "", `provider_package is not supported: set protocol to "command", and name a program in command`},
		{slices.Contains(protocols, c.protocol), fmt.Sprintf("protocol is %q; it must be one of %s", c.protocol, strings.Join(protocols, ", "))},
		{c.keyVariable == "" || variableName.MatchString(c.keyVariable), "api_key_env must be the name of an environment variable, not the key itself"},
		{strings.TrimSpace(c.model) != "", "model must not be blank"},
		{c.timeout > 0 && c.timeout <= 3600, "timeout must be above 0 and at most 3600 seconds"},
		{c.maxTokens >= 1 && c.maxTokens <= 4096, "max_tokens must be from 1 to 4096"},
		{c.maxEvidenceChars >= 1000 && c.maxEvidenceChars <= 100_000, "max_evidence_chars must be from 1000 to 100000"},
		{utf8.RuneCountInString(c.instructions) <= 5000, "instructions must have at most 5000 characters"},
		{!c.isProgram() || len(c.command) > 0 && c.command[0] != "", "protocol " + c.protocol + " needs command"},
		{c.isProgram() || len(c.command) == 0, "command is only for the protocols command and mcp_stdio"},
		{!c.isProgram() || c.endpoint == "", "protocol " + c.protocol + " takes command, not endpoint"},
		{!c.isMCP() || toolName.MatchString(c.mcpTool), "mcp_tool must name a tool, in up to 128 letters, digits, _, . and -"},
		{c.mcpVersion == "" || slices.Contains(mcpVersions, c.mcpVersion),
			"mcp_version must be " + strings.Join(mcpVersions, " or ")},
		{c.mcpResponse == "text" || c.mcpResponse == "structured", "mcp_response must be text or structured"},
		{c.mcpPromptArgument != "", "mcp_prompt_argument must not be blank"},
		{c.mcpPromptArgument != c.mcpWorkspaceArgument, "mcp_prompt_argument and mcp_workspace_argument must differ"},
		{!setsPrompt, fmt.Sprintf("mcp_arguments must not set %q, which carries the prompt", c.mcpPromptArgument)},
		{!setsWorkspace, fmt.Sprintf("mcp_arguments must not set %q, which carries the workspace", c.mcpWorkspaceArgument)},
		{len(extra) <= 12_000, "mcp_arguments must have at most 12000 bytes"},
	} {
		if !rule.holds {
			return errors.New(rule.message)
		}
	}
	if c.isProgram() {
		return nil
	}
	return c.validateEndpoint()
}

// validateEndpoint never quotes the address, which might hold a password.
func (c *Config) validateEndpoint() error {
	address, err := url.Parse(c.endpoint)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("endpoint must be an http:// or https:// address")
	case address.User != nil || strings.ContainsAny(c.endpoint, "?#"):
		return errors.New("endpoint must have no user, query or fragment: pass a key through api_key_env")
	case !c.isRemote():
		return nil
	case !c.allowRemote:
		return fmt.Errorf(`%s is not this machine: set "allow_remote": true to send evidence there`, address.Hostname())
	case address.Scheme != "https":
		return fmt.Errorf("%s is not this machine, so endpoint must use https", address.Hostname())
	}
	return nil
}

func (c *Config) isRemote() bool {
	address, err := url.Parse(c.endpoint)
	if c.isProgram() || err != nil {
		return !c.isProgram()
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Hostname() != "localhost" && !ip.IsLoopback()
}

// KeyVariable is the name of the environment variable that holds the key, or
// empty. It must be kept from the code that is measured.
func (c *Config) KeyVariable() string { return c.keyVariable }

// Destination says where requests go, for people to read.
func (c *Config) Destination() string { return c.provider().Destination() }

func (c *Config) provider() provider.Provider {
	endpoint := provider.Endpoint{URL: c.endpoint, KeyVariable: c.keyVariable}
	program := provider.Program{Args: c.command, Dir: c.dir, KeyVariable: c.keyVariable}
	model := provider.Model{Name: c.model, MaxTokens: c.maxTokens}
	tool := provider.MCP{
		Server: endpoint, Version: c.mcpVersion, Tool: c.mcpTool, Arguments: c.mcpArguments,
		PromptArgument: c.mcpPromptArgument, WorkspaceArgument: c.mcpWorkspaceArgument,
	}
	switch c.protocol {
	case protocolOllama:
		return provider.Ollama{Endpoint: endpoint, Model: model}
	case protocolCommand:
		return provider.Command{Program: program, Model: model}
	case protocolMCPHTTP:
		return tool
	case protocolMCPStdio:
		tool.Server = program
		return tool
	default:
		return provider.Completions{Endpoint: endpoint, Model: model, Strict: c.protocol == protocolSchema}
	}
}
