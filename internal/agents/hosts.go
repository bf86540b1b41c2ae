// Package agents holds what Iris knows of each coding agent.
package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iris/iris/internal/text"
)

// A Host is a program that runs an agent.
type Host struct {
	// Name is the one in the audit log, and Target the one on the command line.
	Name, Target string
	// RulesFile is where it reads a project's instructions.
	RulesFile string
	// MaxResponseBytes is how much of a result reaches the model whole.
	MaxResponseBytes int
	// MaxScan is how long a scan may run before the host gives up on the call. Zero is no limit.
	MaxScan time.Duration

	// client is part of the name that it gives over MCP, and variables are those it sets for commands.
	client    string
	variables []string
	// signs are the entries of a project that uses it.
	signs []string
	hooks hookFile
}

const (
	usualResponseBytes = 32_000
	// Most clients give up after 60 seconds.
	usualScan = 50 * time.Second
)

const nestedEntry = `{"type":"command","command":%s,"timeout":120}`

var hosts = []Host{
	{
		Name: "claude-code", Target: "claude", RulesFile: "CLAUDE.md", signs: []string{".claude", "CLAUDE.md"},
		MaxResponseBytes: usualResponseBytes, client: "claude-code", variables: []string{"CLAUDECODE"},
		// Copilot's CLI runs these hooks too, and fails closed.
		hooks: hookFile{
			name: ".claude/settings.json", nested: true, entry: nestedEntry, events: map[Hook]string{Guard: "PreToolUse", Finish: "Stop"}, shellTool: "Bash|PowerShell", failsClosed: true,
		},
	},
	{
		Name: "codex", Target: "codex", RulesFile: "AGENTS.md", signs: []string{".codex"},
		MaxResponseBytes: 9_500, MaxScan: usualScan, client: "codex", variables: []string{"CODEX_SANDBOX", "CODEX_THREAD_ID"},
		hooks: hookFile{
			name: ".codex/hooks.json", nested: true, entry: nestedEntry, events: map[Hook]string{Guard: "PreToolUse", Finish: "Stop"}, shellTool: "Bash",
			step: "Codex skips a new or changed hook until you approve it: trust the project, then open /hooks in Codex.",
		},
	},
	{
		Name: "gemini", Target: "gemini", RulesFile: "GEMINI.md", signs: []string{".gemini", "GEMINI.md"},
		MaxResponseBytes: usualResponseBytes, MaxScan: 9 * time.Minute, client: "gemini-cli", variables: []string{"GEMINI_CLI"},
		hooks: hookFile{
			name: ".gemini/settings.json", nested: true, entry: `{"type":"command","command":%s,"timeout":120000}`,
			events: map[Hook]string{Guard: "BeforeTool", Finish: "AfterAgent"}, shellTool: "run_shell_command", failsClosed: true,
			step: "Gemini CLI warns of a new or changed hook at its next start; that is this one.",
		},
	},
	{
		Name: "copilot", Target: "copilot", RulesFile: ".github/copilot-instructions.md", signs: []string{".github/hooks", ".github/copilot-instructions.md"},
		MaxResponseBytes: 20_000, MaxScan: usualScan, client: "copilot", variables: []string{"COPILOT_CLI"},
		hooks: hookFile{name: ".github/hooks/iris.json", versioned: true, entry: nestedEntry, events: map[Hook]string{Guard: "preToolUse", Finish: "agentStop"}, failsClosed: true},
	},
	{
		Name: "cursor", Target: "cursor", RulesFile: ".cursor/rules/iris.mdc", signs: []string{".cursor"},
		MaxResponseBytes: usualResponseBytes, MaxScan: usualScan, client: "cursor", variables: []string{"CURSOR_AGENT"},
		hooks: hookFile{
			name: ".cursor/hooks.json", versioned: true, entry: `{"command":%s,"timeout":120}`, events: map[Hook]string{Guard: "beforeShellExecution", Finish: "stop"},
			step: "Cursor runs a project's hooks only in a trusted workspace.",
		},
	},
	{
		Name: "windsurf", Target: "windsurf", RulesFile: ".windsurf/rules/iris.md", signs: []string{".windsurf"},
		MaxResponseBytes: usualResponseBytes, MaxScan: usualScan, client: "windsurf",
		hooks: hookFile{
			name: ".windsurf/hooks.json", entry: `{"command":%s,"show_output":true}`, events: map[Hook]string{Guard: "pre_run_command"},
			step: "If the project has a .devin/hooks.json, Windsurf may read that instead: copy the entry there.",
		},
	},
}

func targetNames() (names []string) {
	for _, host := range hosts {
		names = append(names, host.Target)
	}
	return names
}

// Targets lists the names that ByTargets takes.
func Targets() string { return strings.Join(targetNames(), ", ") }

// ByTargets returns the named hosts, or with no names all.
func ByTargets(targets []string) ([]Host, error) {
	if len(targets) == 0 || slices.Contains(targets, "all") {
		return slices.Clone(hosts), nil
	}
	for _, target := range targets {
		if !slices.Contains(targetNames(), target) {
			return nil, fmt.Errorf("%q is no known host; the nearest is %q, of %s", target, text.Nearest(target, targetNames()), Targets())
		}
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(host Host) bool { return !slices.Contains(targets, host.Target) }), nil
}

// UsedIn returns the hosts of which a project has files. It is an error if there is none.
func UsedIn(root string) ([]Host, error) {
	used := slices.DeleteFunc(slices.Clone(hosts), func(host Host) bool {
		return !slices.ContainsFunc(host.signs, func(sign string) bool {
			_, err := os.Lstat(filepath.Join(root, sign))
			return err == nil
		})
	})
	if len(used) == 0 {
		return nil, fmt.Errorf("this project has no agent's files yet, so name the hosts with --target: %s", Targets())
	}
	return used, nil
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
