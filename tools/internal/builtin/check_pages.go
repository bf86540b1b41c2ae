package builtin

import (
	"fmt"
	"hash/fnv"
	"io"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/tools/internal/grant"
)

// unitsPerSkipped lets a page carry one skipped file for every few findings, so neither list can
// crowd out the other.
const unitsPerSkipped = 4

// A cursor is a place in both lists, and a digest of the lists that it is a place in.
type cursor struct {
	findings, skipped uint
	digest            uint64
}

const cursorFormat = "%d.%d.%x"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.findings, c.skipped, c.digest) }

func parseCursor(text string) (cursor, error) {
	var c cursor
	if text == "" {
		return c, nil
	}
	if _, err := fmt.Sscanf(text, cursorFormat, &c.findings, &c.skipped, &c.digest); err != nil || c.String() != text {
		return c, &grant.Refusal{Code: "INVALID_ARGUMENT", Message: "That cursor is not one that Iris gave.", Remedy: "Pass nextCursor as it came, or leave cursor out."}
	}
	return c, nil
}

// checkPages holds what is left of a Check's lists from a cursor on.
type checkPages struct {
	report.Check
	at     cursor
	cached int
}

func newCheckPages(check report.Check, cached int) *checkPages {
	digest := fnv.New64a()
	for _, finding := range check.Findings {
		_, _ = io.WriteString(digest, finding.ID)
	}
	for _, skipped := range check.Skipped {
		_, _ = io.WriteString(digest, skipped.Path)
	}
	return &checkPages{Check: check, at: cursor{digest: digest.Sum64()}, cached: cached}
}

// resume moves to a cursor, and reports false if the cursor belongs to other lists.
func (p *checkPages) resume(from cursor) bool {
	if from.digest != p.at.digest || from.findings > uint(len(p.Findings)) || from.skipped > uint(len(p.Skipped)) {
		return from == cursor{}
	}
	p.at, p.Findings, p.Skipped = from, p.Findings[from.findings:], p.Skipped[from.skipped:]
	return true
}

func (p *checkPages) Units() int { return max(len(p.Findings), unitsPerSkipped*len(p.Skipped)) }

func (p *checkPages) First(units int) Result {
	page := *p
	page.Findings = append([]report.Finding{}, p.Findings[:min(units, len(p.Findings))]...)
	page.Skipped = append([]report.Skipped{}, p.Skipped[:min((units+unitsPerSkipped-1)/unitsPerSkipped, len(p.Skipped))]...)
	page.ReturnedFindingCount, page.DroppedFindingCountsBySeverity = len(page.Findings), p.FindingCountsBySeverity
	for _, finding := range page.Findings {
		page.DroppedFindingCountsBySeverity.Add(finding.Severity, -1)
	}
	if len(page.Findings) < len(p.Findings) || len(page.Skipped) < len(p.Skipped) {
		page.NextCursor = cursor{p.at.findings + uint(len(page.Findings)), p.at.skipped + uint(len(page.Skipped)), p.at.digest}.String()
	}
	return &page
}

func (p *checkPages) Counts() map[string]int {
	return map[string]int{
		"files": p.FileCount, "cached": p.cached, "skipped": p.SkippedCount, "withheld": p.WithheldByPolicy,
		"findings": p.TotalFindingCount, "returnedFindings": p.ReturnedFindingCount,
	}
}
