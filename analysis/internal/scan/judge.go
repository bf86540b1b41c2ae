package scan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/analysis/report"
)

const (
	perfectScore = 100
	lowScore     = "low-score"
)

// failingRules fail a file whatever its score, as any critical finding does.
var failingRules = []string{"file-too-long", "function-too-long", "high-complexity"}

// judge gives each hit its id and severity, and the file its score and verdict.
func judge(path string, hits []rules.Hit, settings *report.Settings) report.File {
	slices.SortStableFunc(hits, func(a, b rules.Hit) int { return cmp.Compare(a.Line, b.Line) })
	file := report.File{Path: path, Score: perfectScore}
	seen := map[string]int{}
	for _, hit := range hits {
		severity, weight := settings.Rate(hit.Rule)
		file.Score = max(file.Score-weight*float64(hit.Multiple), 0)
		if (severity == report.Critical || slices.Contains(failingRules, hit.Rule)) && !slices.Contains(file.FailedBecause, hit.Rule) {
			file.FailedBecause = append(file.FailedBecause, hit.Rule)
		}
		// Hits that are alike in all else are told apart by their order.
		identity := hit.Rule + "\x00" + hit.Anchor
		id := sha256.Sum256(fmt.Append(nil, path, "\x00", identity, "\x00", seen[identity]))
		seen[identity]++
		file.Findings = append(file.Findings, report.Finding{
			ID: hex.EncodeToString(id[:6]), Rule: hit.Rule, Severity: severity, Path: path, Line: hit.Line, Message: hit.Message,
		})
	}
	if file.Score < settings.MinHealthScore {
		file.FailedBecause = append(file.FailedBecause, lowScore)
	}
	return file
}
