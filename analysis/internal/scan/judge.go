package scan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/iris/iris/analysis/internal/project"
	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/analysis/report"
)

const (
	perfectScore = 100
	lowScore     = "low-score"
	// Further findings of one low rule in a file cost nothing.
	mostLowRepeats = 10
)

// failingRules fail a file whatever its score, as any critical finding does.
var failingRules = []string{"file-too-long", "function-too-long", "high-complexity"}

// judgeAll adds what only the files together show, and then judges each.
func judgeAll(all []*analysed) []report.File {
	slices.SortFunc(all, func(a, b *analysed) int { return cmp.Compare(a.path, b.path) })
	paths, prints := make([]string, len(all)), make([]project.Fingerprint, len(all))
	for i, a := range all {
		paths[i], prints[i] = a.path, a.Fingerprint
	}
	files := make([]report.File, len(all))
	for i, duplicates := range project.Duplicates(paths, prints) {
		all[i].Hits = append(all[i].Hits, duplicates...)
		files[i] = all[i].judge()
	}
	return files
}

// judge gives each hit its id and severity, and the file its score and verdict.
func (a *analysed) judge() report.File {
	slices.SortStableFunc(a.Hits, func(a, b rules.Hit) int { return cmp.Compare(a.Line, b.Line) })
	file := report.File{Path: a.path, Digest: a.digest, Score: perfectScore, Settings: a.settings, Outline: a.Outline}
	suppressed, alike, repeats := a.suppressed(), map[string]int{}, map[string]int{}
	for _, hit := range a.Hits {
		// Hits that are alike in all else are told apart by their order.
		identity := hit.Rule + "\x00" + hit.Anchor
		id := sha256.Sum256(fmt.Append(nil, a.path, "\x00", identity, "\x00", alike[identity]))
		if alike[identity]++; suppressed[ruleAt{hit.Rule, 0}] || suppressed[ruleAt{hit.Rule, hit.Line}] {
			file.Suppressed++
			continue
		}
		severity, weight := a.settings.Rate(hit.Rule)
		if repeats[hit.Rule]++; severity != report.Low || repeats[hit.Rule] <= mostLowRepeats {
			file.Score = max(file.Score-weight*float64(hit.Multiple), 0)
		}
		if (severity == report.Critical || slices.Contains(failingRules, hit.Rule)) && repeats[hit.Rule] == 1 {
			file.FailedBecause = append(file.FailedBecause, hit.Rule)
		}
		file.Findings = append(file.Findings, report.Finding{
			ID: hex.EncodeToString(id[:6]), Rule: hit.Rule, Severity: severity, Path: a.path, Line: hit.Line, Message: hit.Message, Measure: hit.Measure,
		})
	}
	if file.Score < a.settings.MinHealthScore {
		file.FailedBecause = append(file.FailedBecause, lowScore)
	}
	return file
}

type ruleAt struct {
	rule string
	line int
}

func (a *analysed) suppressed() map[ruleAt]bool {
	set := map[ruleAt]bool{}
	for _, suppression := range a.Suppressions {
		for _, rule := range suppression.Rules {
			set[ruleAt{rule, suppression.Line}] = true
		}
	}
	return set
}
