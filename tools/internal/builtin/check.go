package builtin

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/tools/internal/grant"
)

var checkTool = Tool{
	Name:  "iris_check",
	Title: "Check code",
	Description: "Finds hard-coded secrets, oversized or complex code, debug prints and TODOs in JavaScript, TypeScript, Go " +
		"and Python, and gives a 0-100 score and a verdict. Call it on each file that you edit. One file is Free; " +
		"a folder or the whole workspace is Pro. The worst findings come first, and nextCursor reaches the rest.",
	Parameters: []Parameter{
		pathParameter,
		{
			Name: "min_severity", Type: "string", Enum: []string{"low", "medium", "high", "critical"},
			Description: "Leave milder findings out of the list. They still count towards the score.",
		},
		cursorParameter, maxSecondsParameter,
	},
	Repository: true,
	Run:        runCheck,
}

func runCheck(ctx context.Context, g *grant.Grant, arguments Arguments) (Result, error) {
	from, err := parseCursor(arguments.Text("cursor"))
	if err != nil {
		return nil, err
	}
	scan, err := g.Scan(ctx, arguments.Seconds("max_seconds"))
	if err != nil {
		return nil, err
	}
	target, err := g.Target()
	if err == nil && !target.IsFolder() {
		err = explainNamedFile(g, target.Path, scan)
	}
	if err != nil {
		return nil, err
	}
	if scan.Partial {
		g.Notify("The scan ran out of time. Call again to carry on: the files done so far are not parsed twice.")
	}
	check := summarise(scan, report.Severity(cmp.Or(arguments.Text("min_severity"), "low")))
	check.Scope, check.Path, check.WithheldByPolicy = target.Scope, target.Path, g.WithheldCount()
	pages := newCheckPages(check, scan.Cached)
	if !pages.resume(from) {
		g.Notify("The findings have changed since that cursor was given, so this is the first page again.")
	}
	return pages, nil
}

// explainNamedFile turns the reason why the one file asked for was not analysed into an error,
// where another call could do no better.
func explainNamedFile(g *grant.Grant, path string, scan report.Scan) error {
	if scan.Excluded.Unsupported > 0 {
		return &grant.Refusal{
			Code: "UNSUPPORTED_FILE", Message: path + " is in no language that Iris reads.",
			Remedy: "Name a JavaScript, TypeScript, Go or Python file.",
		}
	}
	if scan.Excluded.IgnoredByConfig > 0 {
		g.Notify(path + " was not analysed, because ignoreFiles lists it.")
	}
	for _, skipped := range scan.Skipped {
		message := fmt.Sprintf("%s was not analysed: %s.", path, skipped.Reason)
		switch skipped.Code {
		case report.SkipTooLarge:
			return &grant.Refusal{Code: "TOO_LARGE", Message: message, Remedy: "Split it, or list it under ignoreFiles."}
		case report.SkipBinary:
			return &grant.Refusal{Code: "UNSUPPORTED_FILE", Message: message, Remedy: "Name a text file."}
		default:
		}
	}
	return nil
}

func summarise(scan report.Scan, mildest report.Severity) report.Check {
	check := report.Check{
		FileCount: len(scan.Files), FailedBecause: []string{}, Skipped: scan.Skipped, SkippedCount: len(scan.Skipped),
		Excluded: scan.Excluded, Partial: scan.Partial,
	}
	total := 0.0
	for _, file := range scan.Files {
		total += file.Score
		if len(file.FailedBecause) > 0 {
			check.FailedFileCount++
			check.FailedBecause = append(check.FailedBecause, file.FailedBecause...)
		}
		for _, finding := range file.Findings {
			check.TotalFindingCount++
			check.FindingCountsBySeverity.Add(finding.Severity, 1)
			if finding.Severity.Rank() <= mildest.Rank() {
				check.Findings = append(check.Findings, finding)
			}
		}
	}
	// Files come in path order, and their findings in line order.
	slices.SortStableFunc(check.Findings, func(a, b report.Finding) int { return cmp.Compare(a.Severity.Rank(), b.Severity.Rank()) })
	if len(scan.Files) > 0 {
		check.Score = new(math.Round(total/float64(len(scan.Files))*10) / 10)
	}
	check.FailedBecause = append(inRuleOrder(check.FailedBecause), incompleteness(scan)...)
	check.Passed = len(check.FailedBecause) == 0
	return check
}

// inRuleOrder gives each reason once, the worst rule first and any that is no rule last.
func inRuleOrder(reasons []string) []string {
	slices.Sort(reasons)
	reasons = slices.Compact(reasons)
	rules := report.Rules()
	rank := func(reason string) uint {
		return uint(slices.IndexFunc(rules, func(rule report.Rule) bool { return rule.ID == reason }))
	}
	slices.SortStableFunc(reasons, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return reasons
}

// incompleteness lists why a scan cannot pass, whatever it found: what was not read is not clean.
func incompleteness(scan report.Scan) []string {
	var reasons []string
	if len(scan.Skipped) > 0 {
		reasons = append(reasons, "files-skipped")
	}
	if scan.Partial {
		reasons = append(reasons, "partial-scan")
	}
	if len(scan.Files) == 0 {
		reasons = append(reasons, "nothing-analysed")
	}
	return reasons
}
