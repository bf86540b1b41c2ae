package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/iris/iris/internal/agents"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/workspace"
	"github.com/iris/iris/tools"
)

// arguments are those of every tool that has a command.
type arguments struct {
	Path        string   `json:"path,omitempty"`
	MinSeverity string   `json:"min_severity,omitempty"`
	Cursor      string   `json:"cursor,omitempty"`
	MaxSeconds  *float64 `json:"max_seconds,omitempty"`
	SessionKey  string   `json:"session_key,omitempty"`
}

// pathIn returns the path that a command names, which is the working directory if it names none.
func pathIn(args []string) string { return cmp.Or(append(args, "")[0], ".") }

// call sends one call through the gateway, and decodes a success into result. It prints the JSON, a
// refusal and the notices itself. Showing a result as text is left to show.
func call[T any](ctx context.Context, a *app, tool string, args arguments, show func(result T, root string)) (T, error) {
	var result T
	place, err := filepath.Abs(cmp.Or(args.Path, "."))
	if err != nil {
		return result, err
	}
	root := workspace.RootFor(place)
	if args.SessionKey = a.sessionKey; args.Path != "" {
		args.Path = place
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return result, err
	}
	a.refreshIfDue(ctx)
	gateway := tools.New(a.signIn)
	defer gateway.Close()
	answer := gateway.Call(ctx, tools.Call{
		Tool: tool, Arguments: encoded, Root: root, Folder: place, RootSource: "the path on the command line",
		Surface: tools.CLI, Agent: a.agent, Client: agents.Guess(a.getenv), MaxResponseBytes: a.maxResponseBytes,
	})
	if answer.Refusal == nil {
		if err := json.Unmarshal(answer.JSON, &result); err != nil {
			return result, err
		}
	}
	if err := a.present(answer, func() { show(result, root) }); err != nil {
		return result, err
	}
	switch {
	case answer.Refused():
		return result, exitRefused
	case answer.Refusal != nil:
		return result, exitError
	}
	return result, nil
}

func (a *app) present(answer tools.Result, show func()) error {
	if answer.Refusal != nil {
		terminal.Say(a.errOut, "%s: %s\n%s", answer.Refusal.Code, answer.Refusal.Message, answer.Refusal.Remedy)
	}
	if a.format == terminal.JSON {
		return terminal.PrintJSON(a.out, answer.JSON)
	}
	if answer.Refusal == nil {
		show()
	}
	var envelope struct{ Notices []string }
	err := json.Unmarshal(answer.JSON, &envelope)
	for _, notice := range envelope.Notices {
		terminal.Say(a.errOut, "Notice: %s", notice)
	}
	return err
}
