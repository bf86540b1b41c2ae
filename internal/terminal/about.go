package terminal

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/iris/iris/internal/version"
)

// AddAbout gives a program its version and completion commands, once it has all the others.
func AddAbout(root *cobra.Command, format *Format) {
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Show which build this is", Example: "  " + root.Name() + " version --format json", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if *format == JSON {
				return PrintJSON(command.OutOrStdout(), map[string]string{"version": version.String(), "go": runtime.Version(), "platform": platform})
			}
			Say(command.OutOrStdout(), "%s %s (%s, %s)", root.Name(), version.String(), runtime.Version(), platform)
			return nil
		},
	})
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	for _, shell := range completion.Commands() {
		shell.Example = "  " + strings.ReplaceAll(loadCompletions[shell.Name()], "PROGRAM", root.Name())
	}
	completion.Args, completion.RunE = cobra.NoArgs, func(command *cobra.Command, _ []string) error { return command.Help() }
	completeFlags(root)
	borrowExamples(root)
}

var loadCompletions = map[string]string{
	"bash": "source <(PROGRAM completion bash)", "zsh": "source <(PROGRAM completion zsh)", "fish": "PROGRAM completion fish | source",
	"powershell": "PROGRAM completion powershell | Out-String | Invoke-Expression",
}

// borrowExamples gives a command that only holds others the first example of each.
func borrowExamples(command *cobra.Command) {
	var lines []string
	for _, inner := range command.Commands() {
		if borrowExamples(inner); !inner.Hidden {
			first, _, _ := strings.Cut(inner.Example, "\n")
			lines = append(lines, first)
		}
	}
	if command.Example == "" {
		command.Example = strings.Join(lines, "\n")
	}
}

// completeFlags has a shell offer the values that a flag's own help lists, as in "the format: text or json".
func completeFlags(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_, list, _ := strings.Cut(strings.Replace(flag.Usage, " (default)", "", 1), ": ")
		list, _, _ = strings.Cut(list, " (")
		if values := strings.Split(strings.Replace(list, " or ", ", ", 1), ", "); len(values) > 1 && !strings.Contains(strings.Join(values, ""), " ") {
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // each is visited once
		}
	})
	for _, inner := range command.Commands() {
		completeFlags(inner)
	}
}
