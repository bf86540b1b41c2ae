package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iris/iris/internal/agents"
	"github.com/iris/iris/internal/preferences"
	"github.com/iris/iris/internal/state"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/workspace"
)

// A setup is one run of `iris setup`.
type setup struct {
	*app
	targets                                  []string
	dryRun, undo, yes, hooks, rules, network bool

	root    string
	hosts   []agents.Host
	journal *agents.Journal
	result  setupResult
}

type setupResult struct {
	Root   string      `json:"root"`
	DryRun bool        `json:"dryRun"`
	Steps  []setupStep `json:"steps"`
	Paste  []pasteStep `json:"paste"`
	// Next is what is left for the user to do.
	Next []string `json:"next"`
}

// A setupStep is one thing in one file. In a dry run, Changed says that it would be.
type setupStep struct {
	Target  string `json:"target"`
	What    string `json:"what"`
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	Error   string `json:"error,omitempty"`
}

type pasteStep struct {
	Target string `json:"target"`
	Where  string `json:"where"`
	Text   string `json:"text"`
}

func (a *app) setupCommand() *cobra.Command {
	s := &setup{app: a, result: setupResult{Steps: []setupStep{}, Paste: []pasteStep{}, Next: []string{}}}
	command := &cobra.Command{
		Use: "setup [FOLDER]", Short: "Register Iris with your agents in this project, and offer the rest", Args: cobra.MaximumNArgs(1),
		Example: "  iris setup\n  iris setup --target claude,codex --yes --allow-network\n  iris setup --dry-run\n  iris setup --undo",
		RunE:    func(command *cobra.Command, paths []string) error { return s.run(command, pathIn(paths)) },
	}
	flags := command.Flags()
	flags.StringSliceVar(&s.targets, "target", nil, "the `hosts`: "+agents.Names(agents.All())+" (default: those installed, or that the project uses)")
	flags.BoolVar(&s.dryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&s.undo, "undo", false, "take Iris's entries, hooks and rules out again")
	flags.BoolVarP(&s.yes, "yes", "y", false, "ask nothing, and add the hooks and the rules")
	flags.BoolVar(&s.hooks, "hooks", false, "add the package guard and the finish hook")
	flags.BoolVar(&s.rules, "rules", false, "write the project's limits into the agents' rules files")
	flags.BoolVar(&s.network, "allow-network", false, "allow package lookups on this machine")
	return command
}

func (s *setup) run(command *cobra.Command, folder string) (err error) {
	if !s.dryRun && (s.agent || (s.undo || s.network) && s.seemsAnAgent()) {
		return refusedError{errors.New("this is for a person to run, in a terminal of their own")}
	}
	if s.root, err = projectRoot(folder); err != nil {
		return err
	}
	if err := workspace.CheckRoot(s.root); err != nil {
		return fmt.Errorf("ROOT_UNSAFE: %w. Run this in the folder of one project", err)
	}
	if s.hosts, err = agents.Among(agents.All(), s.targets); err != nil {
		return err
	}
	s.journal, s.result.Root, s.result.DryRun = agents.OpenJournal(state.Dir(s.options.Home), s.root), s.root, s.dryRun
	if s.undo {
		return cmp.Or(s.takeOut(command.Context()), s.report())
	}
	if s.targets == nil {
		if s.hosts = agents.Found(s.root); len(s.hosts) == 0 {
			return fmt.Errorf("no agent is installed or used by this project; name yours with --target: %s", agents.Names(agents.All()))
		}
	}
	s.register()
	err = s.offerTheRest(command)
	s.result.Next = append(s.result.Next, "Restart your agent, and approve the server if it asks. `iris doctor` checks it all.")
	return cmp.Or(s.report(), err)
}

// step carries on past a file that it must leave alone.
func (s *setup) step(host agents.Host, what, file string, edit func() (changed bool, err error)) {
	step := setupStep{Target: host.Target, What: what, File: file}
	run := func() (err error) {
		step.Changed, err = edit()
		return err
	}
	track := s.journal.Track
	if s.undo || s.dryRun {
		track = func(_ string, run func() error) error { return run() }
	}
	if err := track(file, run); err != nil {
		step.Changed, step.Error = false, err.Error()
	}
	s.result.Steps = append(s.result.Steps, step)
}

func (s *setup) register() {
	for _, host := range s.hosts {
		for _, file := range host.MCPFiles {
			s.step(host, "server", file.Name, func() (bool, error) { return file.Register(s.root, s.launch(), s.dryRun) })
		}
		if host.PasteInto != "" {
			// These are the user's own settings, which an editor reads with a PATH of its own.
			launch := s.launch()
			if launch.Command = ownPath(); host.NeedsRoot {
				launch.Args = append(launch.Args, "--root", s.root)
			}
			s.result.Paste = append(s.result.Paste, pasteStep{host.Target, host.PasteInto, launch.Snippet()})
		}
	}
}

// wants takes a flag's word, or else asks. What is neither agreed to nor declined is left as a next step.
func (s *setup) wants(command *cobra.Command, flag string, byYes bool, question, later string) bool {
	if command.Flags().Changed(flag) {
		wanted, _ := command.Flags().GetBool(flag) // it is one of ours
		return wanted
	}
	if s.canAsk() {
		return s.confirm(question)
	}
	if !s.yes || !byYes {
		s.result.Next = append(s.result.Next, later)
	}
	return s.yes && byYes
}

func (s *setup) canAsk() bool {
	return !s.yes && !s.dryRun && s.format == terminal.Text && isTerminal(s.in) && isTerminal(s.errOut) && !s.seemsAnAgent()
}

func (s *setup) offerTheRest(command *cobra.Command) (err error) {
	if slices.ContainsFunc(s.hosts, func(h agents.Host) bool { return h.Takes(agents.Guard) }) && s.wants(command, "hooks", true,
		"Add the hooks, which check a package before an agent installs it, and verify a refactor when it ends its turn?",
		"`iris setup --hooks` has agents' installs checked, and their refactors verified.") {
		s.eachHook(s.addHook)
	}
	if s.wants(command, "rules", true, "Write this project's limits into the agents' rules files?", "`iris setup --rules` tells agents this project's limits.") {
		s.eachRulesFile(command.Context())
	}
	if preferences.NetworkConsent(state.Dir(s.options.Home)) != "granted" && s.wants(command, "allow-network", false,
		"Allow lookups on this machine, for agents too? They send a package's ecosystem, name and version to OSV and its registry. Without them the guard checks little.",
		"`iris deps --allow-network` allows package lookups, without which the guard checks little.") && !s.dryRun {
		err = s.saveConsent(true)
	}
	if s.signIn.Facts().Verification == "verified" {
		return err
	}
	if s.canAsk() && s.confirm("Sign in now? One file at a time is Free, and folders are Pro.") {
		return cmp.Or(err, s.signInWith(command.Context(), loginOptions{}, false))
	}
	s.result.Next = append(s.result.Next, "`iris auth login` signs in. One file at a time is Free, and folders are Pro.")
	return err
}

func (s *setup) eachHook(action hookAction) {
	for _, host := range s.hosts {
		for _, hook := range slices.DeleteFunc([]agents.Hook{agents.Guard, agents.Finish}, func(hook agents.Hook) bool { return !host.Takes(hook) }) {
			s.step(host, string(hook)+" hook", host.HookFile(), func() (bool, error) {
				settings, err := host.OpenHooks(s.root)
				if err != nil {
					return false, err
				}
				return action(settings, host, hook)
			})
		}
	}
}

func (s *setup) addHook(settings *agents.HookSettings, host agents.Host, hook agents.Hook) (bool, error) {
	if step := host.HookStep(); step != "" && !slices.Contains(s.result.Next, step) {
		s.result.Next = append(s.result.Next, step)
	}
	if s.dryRun {
		return settings.Command(hook) != s.commandFor(host, hook), nil
	}
	return settings.Install(hook, s.commandFor(host, hook))
}

// eachRulesFile goes through the gateway, since the block is made from the project's settings.
func (s *setup) eachRulesFile(ctx context.Context) {
	var done []string
	for _, host := range s.hosts {
		path := filepath.Join(s.root, host.RulesFile)
		if content, _ := os.ReadFile(path); slices.Contains(done, path) || s.undo && len(content) == 0 {
			continue
		}
		done = append(done, path)
		s.step(host, "rules", host.RulesFile, func() (bool, error) {
			result, err := callSilently[rulesResult](ctx, s.app, "iris_rules", arguments{Path: path, Apply: !s.dryRun, Remove: s.undo, root: s.root})
			if err == nil && result.Emptied && !s.dryRun {
				err = os.Remove(path)
			}
			return result.Changed, err
		})
	}
}

func (s *setup) report() (err error) {
	if slices.ContainsFunc(s.result.Steps, func(step setupStep) bool { return step.Error != "" }) {
		err = exitError
	}
	if s.format == terminal.JSON {
		return cmp.Or(terminal.PrintJSON(s.out, s.result), err)
	}
	terminal.Table(s.out, func(w io.Writer) {
		for _, step := range s.result.Steps {
			terminal.Say(w, "%s\t%s\t%s\t%s", step.Target, step.What, step.File, s.standingOf(step))
		}
	})
	for _, paste := range s.result.Paste {
		terminal.Say(s.out, "\n%s: paste this into %s:\n  %s", paste.Target, paste.Where, paste.Text)
	}
	section(s.app, "\nNext", "", s.result.Next, func(w io.Writer, next string) { terminal.Say(w, "  %s", next) })
	return err
}

func (s *setup) standingOf(step setupStep) painted {
	done := map[bool]string{false: "added", true: "removed"}[s.undo]
	switch {
	case step.Error != "":
		return s.paint(red, "left as it is: "+step.Error)
	case !step.Changed:
		return s.paint(faint, "up to date")
	case s.dryRun:
		return s.paint(yellow, "would be "+done)
	}
	return s.paint(green, done)
}
