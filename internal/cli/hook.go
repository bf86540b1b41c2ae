package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/iris/iris/internal/agents"
	"github.com/iris/iris/internal/state"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/workspace"
)

// A hookRow is where one hook stands with one host.
type hookRow struct {
	Target string      `json:"target"`
	Hook   agents.Hook `json:"hook"`
	File   string      `json:"file"`
	// Installed is the state after the command, and Changed says that the command brought it about.
	Installed bool   `json:"installed"`
	Changed   bool   `json:"changed"`
	Command   string `json:"command,omitempty"`
	Note      string `json:"note,omitempty"`
	Error     string `json:"error,omitempty"`
}

type hookOptions struct {
	targets []string
	finish  bool
}

// A hookAction changes one hook of a file, or does not.
type hookAction func(settings *agents.HookSettings, host agents.Host, hook agents.Hook) (changed bool, err error)

func (a *app) hookCommand() *cobra.Command {
	install := func(settings *agents.HookSettings, host agents.Host, hook agents.Hook) (bool, error) {
		return settings.Install(hook, a.commandFor(host, hook))
	}
	uninstall := func(settings *agents.HookSettings, _ agents.Host, hook agents.Hook) (bool, error) {
		return settings.Uninstall(hook)
	}
	return terminal.Group("hook", "Manage the hooks that agents run", terminal.Group("agent", "Manage this project's agent hooks",
		a.hookAdministration("install", "Add Iris's hooks, and keep everything else", "--target claude,codex --verify-on-finish", install),
		a.hookAdministration("status", "Show which hooks are installed", "--format json", nil),
		a.hookAdministration("uninstall", "Remove Iris's hooks, and nothing else", "--target cursor", uninstall),
		a.finishCommand()))
}

func (a *app) hookAdministration(name, short, example string, action hookAction) *cobra.Command {
	var options hookOptions
	command := &cobra.Command{
		Use: name + " [FOLDER]", Short: short, Example: "  iris hook agent " + name + " " + example, Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if action != nil && a.agent {
				return refusedError{errors.New("hooks are for a person to change; ask the user to run this")}
			}
			root, err := projectRoot(pathIn(paths))
			if err != nil {
				return err
			}
			hosts, err := agents.ByTargets(options.targets)
			if name == "install" && options.targets == nil {
				hosts, err = agents.UsedIn(root)
			}
			if err != nil {
				return err
			}
			return a.administerHooks(root, hosts, []agents.Hook{agents.Finish}, action)
		},
	}
	command.Flags().StringSliceVar(&options.targets, "target", nil, "the `hosts`: "+agents.Targets()+" (default: those that the project uses)")
	command.Flags().BoolVar(&options.finish, "verify-on-finish", false, "the hook that verifies a refactor when the agent ends its turn")
	return command
}

func projectRoot(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if _, statErr := os.Stat(absolute); cmp.Or(err, statErr) != nil {
		return "", cmp.Or(err, statErr)
	}
	location, err := workspace.Resolve(workspace.RootFor(absolute))
	return location.Path, err
}

// administerHooks carries on past a file that it must leave alone.
func (a *app) administerHooks(root string, hosts []agents.Host, hooks []agents.Hook, action hookAction) error {
	var rows []hookRow
	var failed error
	for _, host := range hosts {
		for _, hook := range hooks {
			row, err := administerHook(root, host, hook, action)
			if err != nil {
				row.Error, failed = err.Error(), exitError
				terminal.Say(a.errOut, "iris: %s. It was left as it is.", row.Error)
			}
			rows = append(rows, row)
		}
	}
	if a.format == terminal.JSON {
		return cmp.Or(terminal.PrintJSON(a.out, map[string][]hookRow{"hooks": rows}), failed)
	}
	terminal.Table(a.out, func(w io.Writer) {
		for _, row := range rows {
			terminal.Say(w, "%s\t%s hook\t%s\t%s", row.Target, string(row.Hook), row.standing(), row.File)
		}
	})
	for _, row := range rows {
		if row.Note != "" {
			terminal.Say(a.out, "%s: %s", row.Target, row.Note)
		}
	}
	return failed
}

func administerHook(root string, host agents.Host, hook agents.Hook, action hookAction) (hookRow, error) {
	row := hookRow{Target: host.Target, Hook: hook, File: host.HookFile()}
	if !host.Takes(hook) {
		row.Note = "Windsurf gets no finish hook, because none of its hooks can ask the agent for another turn. `iris rules --target windsurf` has the agent verify for itself."
		return row, nil
	}
	settings, err := host.OpenHooks(root)
	if err != nil {
		return row, err
	}
	if action != nil {
		if row.Changed, err = action(settings, host, hook); err != nil {
			return row, fmt.Errorf("%s cannot be written: %w", row.File, err)
		}
	}
	if row.Command = settings.Command(hook); row.Command != "" && action != nil {
		row.Note = host.HookStep()
	}
	row.Installed = row.Command != ""
	return row, nil
}

func (r hookRow) standing() string {
	switch {
	case r.Error != "":
		return "unknown"
	case r.Installed:
		return "installed"
	case r.Changed:
		return "removed"
	}
	return "not installed"
}

// commandFor names the program as plain iris where that finds it, since the file may be committed.
func (a *app) commandFor(host agents.Host, hook agents.Hook) string {
	program, err := os.Executable()
	onPath, _ := exec.LookPath("iris")
	own, _ := os.Stat(program)
	if other, otherErr := os.Stat(onPath); err != nil || otherErr == nil && os.SameFile(own, other) {
		program = "iris"
	}
	words := []string{shellWord(program), host.Arguments(hook)}
	if usual, _ := state.Locate(""); string(usual) != a.options.Home {
		words = append(words, "--home", shellWord(a.options.Home))
	}
	return strings.Join(words, " ")
}

func shellWord(path string) string {
	quoted, _ := syntax.Quote(filepath.ToSlash(path), syntax.LangBash) // only a NUL cannot be quoted
	return quoted
}
