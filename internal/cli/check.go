package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/text"
	"github.com/iris/iris/internal/workspace"
)

func (a *app) checkCommand() *cobra.Command {
	var args arguments
	var maxSeconds float64
	command := &cobra.Command{
		Use:     "check [PATH]",
		Short:   "Check a file (Free), or a folder (Pro)",
		Example: "  iris check src/pay.ts\n  iris check --min-severity medium --format json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if args.Path = pathIn(paths); command.Flags().Changed("max-seconds") {
				args.MaxSeconds = &maxSeconds
			}
			check, err := call(command.Context(), a, "iris_check", args, func(check report.Check, root string) { showCheck(a.out, check, root) })
			if err == nil && !check.Passed {
				return exitFailed
			}
			return err
		},
	}
	command.Flags().StringVar(&args.MinSeverity, "min-severity", "", "list only findings of this `severity` or worse: low, medium, high or critical")
	command.Flags().Float64Var(&maxSeconds, "max-seconds", 900, "stop after this long; the next run carries on")
	command.Flags().StringVar(&args.Cursor, "cursor", "", "the nextCursor of a result that was cut to size")
	return command
}

func showCheck(w io.Writer, check report.Check, root string) {
	fromHere := pathsFromHere(root)
	slices.SortStableFunc(check.Findings, func(a, b report.Finding) int {
		if a.Path != b.Path {
			return strings.Compare(a.Path, b.Path)
		}
		return a.Line - b.Line
	})
	terminal.Table(w, func(w io.Writer) {
		for i, finding := range check.Findings {
			terminal.Say(w, "%s:%d\t%s\t%s\t%s", fromHere(finding.Path), finding.Line, finding.Severity, finding.Rule, finding.Message)
			if i+1 == len(check.Findings) || check.Findings[i+1].Path != finding.Path {
				terminal.Say(w, "")
			}
		}
	})
	for _, skipped := range check.Skipped {
		terminal.Say(w, "Skipped %s: %s.", fromHere(skipped.Path), skipped.Reason)
	}
	showLeftOut(w, check)
	showVerdict(w, check)
}

// pathsFromHere spells paths from the working directory, so that a terminal can open them.
func pathsFromHere(root string) func(string) string {
	here, _ := os.Getwd()
	return func(path string) string {
		absolute := filepath.Join(root, path)
		if relative, below := workspace.Within(here, absolute); below || strings.HasPrefix(here, root) {
			return relative
		}
		return absolute
	}
}

type labelledCount struct {
	n     int
	label string
}

func listCounts(counts ...labelledCount) string {
	var parts []string
	for _, count := range counts {
		if count.n > 0 {
			parts = append(parts, fmt.Sprint(count.n, " ", count.label))
		}
	}
	return strings.Join(parts, ", ")
}

func showLeftOut(w io.Writer, check report.Check) {
	e := check.Excluded
	if list := listCounts(
		labelledCount{check.WithheldByPolicy, "withheld by policy"}, labelledCount{e.GitIgnored, "git-ignored"},
		labelledCount{e.Vendored, "vendored"}, labelledCount{e.Generated, "generated"}, labelledCount{e.Minified, "minified"},
		labelledCount{e.IgnoredByConfig, "in ignoreFiles"}, labelledCount{e.Links, "linked"}, labelledCount{e.Unsupported, "of other types"},
	); list != "" {
		terminal.Say(w, "Files left out: %s.", list)
	}
	if check.NextCursor != "" {
		terminal.Say(w, "There is more: run again with --cursor %s.", check.NextCursor)
	}
}

func showVerdict(w io.Writer, check report.Check) {
	verdict := "Passed"
	if !check.Passed {
		verdict = "Failed (" + strings.Join(check.FailedBecause, ", ") + ")"
	}
	if check.Score == nil {
		terminal.Say(w, "%s: no file was analysed.", verdict)
		return
	}
	findings, c := text.Count(check.TotalFindingCount, "finding"), check.FindingCountsBySeverity
	if check.TotalFindingCount > 0 {
		findings += " (" + listCounts(labelledCount{c.Critical, "critical"}, labelledCount{c.High, "high"}, labelledCount{c.Medium, "medium"}, labelledCount{c.Low, "low"}) + ")"
	}
	terminal.Say(w, "%s: score %g of 100, %s in %s.", verdict, *check.Score, findings, text.Count(check.FileCount, "file"))
}
