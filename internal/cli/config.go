package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iris/iris/internal/terminal"
)

type settingsByKey = map[string]json.RawMessage

type configResult struct {
	Path, Language string
	Settings       settingsByKey
	Origins        map[string]string
	Languages      map[string]settingsByKey
	Ignored        bool
	AgentHandoff   bool
	ProjectIDs     []string
}

func (a *app) configCommand() *cobra.Command {
	return terminal.Group("config", "Work with .irisconfig.json", &cobra.Command{
		Use:     "show [PATH]",
		Short:   "Show the settings in force for a path, and where each was set",
		Example: "  iris config show src/pay.ts",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			_, err := call(command.Context(), a, "iris_config", arguments{Path: pathIn(paths)}, func(result configResult, _ string) { showConfig(a.out, result) })
			return err
		},
	})
}

func showConfig(w io.Writer, result configResult) {
	terminal.Table(w, func(w io.Writer) {
		terminal.Say(w, "KEY\tSET BY\tVALUE")
		for _, key := range slices.Sorted(maps.Keys(result.Settings)) {
			terminal.Say(w, "%s\t%s\t%s", key, cmp.Or(result.Origins[key], "default"), string(result.Settings[key]))
		}
		for _, language := range slices.Sorted(maps.Keys(result.Languages)) {
			for _, key := range slices.Sorted(maps.Keys(result.Languages[language])) {
				terminal.Say(w, "%s\tlanguages.%s\t%s", key, language, string(result.Languages[language][key]))
			}
		}
	})
	if len(result.ProjectIDs) > 0 {
		terminal.Say(w, "Projects: %s.", strings.Join(result.ProjectIDs, ", "))
	}
	if !result.AgentHandoff {
		terminal.Say(w, "agentHandoff is false here, so agents are refused.")
	}
	if result.Ignored {
		terminal.Say(w, "ignoreFiles lists %s, so it is not analysed.", result.Path)
	}
}
