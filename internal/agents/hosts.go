// Package agents holds what Iris knows of each coding agent.
package agents

import (
	"slices"
	"strings"
	"time"
)

// A Host is a program that runs an agent.
type Host struct {
	Name string
	// MaxResponseBytes is how much of a result reaches the model whole.
	MaxResponseBytes int
	// MaxScan is how long a scan may run before the host gives up on the call. Zero is no limit.
	MaxScan time.Duration

	// client is part of the name that it gives over MCP, and variables are those it sets for commands.
	client    string
	variables []string
}

const (
	usualResponseBytes = 32_000
	// Most clients give up after 60 seconds.
	usualScan = 50 * time.Second
)

var hosts = []Host{
	{Name: "claude-code", MaxResponseBytes: usualResponseBytes, client: "claude-code", variables: []string{"CLAUDECODE"}},
	{Name: "codex", MaxResponseBytes: 9_500, MaxScan: usualScan, client: "codex", variables: []string{"CODEX_SANDBOX", "CODEX_THREAD_ID"}},
	{Name: "gemini", MaxResponseBytes: usualResponseBytes, MaxScan: 9 * time.Minute, client: "gemini-cli", variables: []string{"GEMINI_CLI"}},
	{Name: "copilot", MaxResponseBytes: 20_000, MaxScan: usualScan, client: "copilot", variables: []string{"COPILOT_CLI"}},
	{Name: "cursor", MaxResponseBytes: usualResponseBytes, MaxScan: usualScan, client: "cursor", variables: []string{"CURSOR_AGENT"}},
}

// ByClientName returns the host that an MCP client's name points to, or one with the usual limits.
func ByClientName(name string) Host {
	for _, host := range hosts {
		if strings.Contains(strings.ToLower(name), host.client) {
			return host
		}
	}
	return Host{MaxResponseBytes: usualResponseBytes, MaxScan: usualScan}
}

// Guess names the agent that seems to have started this process, or returns "".
func Guess(getenv func(string) string) string {
	for _, host := range hosts {
		if slices.ContainsFunc(host.variables, func(name string) bool { return getenv(name) != "" }) {
			return host.Name
		}
	}
	return ""
}
