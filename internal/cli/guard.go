package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/iris/iris/internal/agents"
	"github.com/iris/iris/internal/install"
	"github.com/iris/iris/internal/secret"
	"github.com/iris/iris/internal/text"
	"github.com/iris/iris/internal/vet"
	"github.com/iris/iris/internal/workspace"
	"github.com/iris/iris/tools"
)

func (a *app) guardCommand() *cobra.Command {
	return a.hostCommand(agents.Guard, "Check what a shell command would install", func(ctx context.Context, host agents.Host) error {
		command, err := agents.ReadCommand(a.in)
		dir, _ := filepath.Abs(command.Dir)
		requests := install.Find(command.Line, dir)
		if err != nil || requests == nil {
			return err
		}
		denial, advice := sumUp(command.Line, a.vetAll(ctx, host, command, requests))
		if denial != "" {
			a.hookExit = host.Deny(a.out, a.errOut, command, denial)
		} else if advice != "" {
			host.Advise(a.out, a.errOut, advice)
		}
		return nil
	})
}

// A vetted request has what the guard is to do about it, and why.
type vetted struct {
	install.Request
	vet.Verdict
	why string
}

func (a *app) vetAll(ctx context.Context, host agents.Host, command agents.Command, requests []install.Request) []vetted {
	// Less than the time-out that the hook is installed with.
	const patience, atOnce = 45 * time.Second, 8
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	gateway := tools.New(a.signIn)
	defer gateway.Close()
	var checks errgroup.Group
	checks.SetLimit(atOnce)
	all := make([]vetted, len(requests))
	for i, r := range requests {
		all[i] = vetted{Request: r, Verdict: vet.Verdict{Action: vet.Warn}, why: r.Name + " was not checked, because it is known only once the command runs."}
		encoded, _ := json.Marshal(arguments{Ecosystem: string(r.Ecosystem), Name: r.Name, Version: r.Spec, Registry: r.Registry, SessionKey: cmp.Or(a.sessionKey, command.Session)})
		if !r.IsComputed {
			checks.Go(func() error {
				all[i].take(gateway.Call(ctx, tools.Call{
					Tool: packageTool, Arguments: encoded, Root: workspace.RootFor(r.Dir), Folder: r.Dir, RootSource: "the command's folder", Surface: tools.Hook, Client: host.Name,
				}))
				return nil
			})
		}
	}
	_ = checks.Wait()
	return all
}

// take blocks for a refusal only where packageGuard.onUnchecked says so.
func (v *vetted) take(result tools.Result) {
	if refusal := result.Refusal; refusal != nil {
		v.why, v.Action = fmt.Sprintf("%s was not checked. %s", v.Name, refusal.Error()), cmp.Or(refusal.Action, vet.Warn)
		return
	}
	_ = json.Unmarshal(result.JSON, &v.Verdict) // the gateway encoded it
	var messages []string
	for _, reason := range v.Reasons {
		messages = append(messages, reason.Message)
	}
	v.why = strings.Join(messages, " ")
}

// sumUp returns the reason to deny the command, or else any advice.
func sumUp(line string, all []vetted) (denial, advice string) {
	const mostListed, longest = 8, 4000
	isBlocked := slices.ContainsFunc(all, func(v vetted) bool { return v.Action == vet.Block })
	all = slices.DeleteFunc(all, func(v vetted) bool { return v.Action != map[bool]string{true: vet.Block, false: vet.Warn}[isBlocked] })
	if len(all) == 0 {
		return "", ""
	}
	var lines []string
	for _, v := range all[:min(len(all), mostListed)] {
		lines = append(lines, text.Printable(v.why))
	}
	if len(all) > mostListed {
		lines = append(lines, fmt.Sprintf("The same goes for %s.", text.Count(len(all)-mostListed, "more package")))
	}
	reasons := secret.Excerpt(strings.Join(slices.Compact(lines), "\n"), longest)
	if isBlocked {
		return "Iris blocked this command.\n" + reasons + cmp.Or(instead("\nRun this instead: ", line, all), "\nDo not install it in another way. Tell the user, who can review it."), ""
	}
	return "", "Iris: " + reasons + instead("\nThis would avoid that: ", line, all)
}

// instead gives the same command with safe versions, where each can be put in its place, and else a command for each.
func instead(lead, line string, all []vetted) string {
	const longestLine = 1000
	var edits []install.Edit
	var commands []string
	for _, v := range all {
		if v.SuggestedCommand != "" {
			commands = append(commands, v.SuggestedCommand)
		}
		if v.SuggestedCommand != "" && v.Pin != nil {
			edits = append(edits, v.Pin(v.SuggestedVersion))
		}
	}
	// One option can hold the version of several packages.
	edits = slices.CompactFunc(edits, func(a, b install.Edit) bool { return a.Start == b.Start })
	switch {
	case commands == nil:
		return ""
	case len(edits) == len(all) && len(line) < longestLine && secret.MaskText(line) == line:
		return lead + install.Apply(line, edits)
	case len(commands) < len(all):
		return "\nThese have a version to take instead: " + strings.Join(commands, "; ")
	}
	return lead + strings.Join(commands, " && ")
}
