package rules

import (
	"cmp"
	"slices"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/report"
)

// Dormant returns the gists of the findings that only a variable's known value rules out. Making that
// variable a parameter wakes one, though its statement is unchanged. Awake are what Run gave.
func Dormant(file *facts.File, settings report.Settings, awake []Hit) (gists []string) {
	p := &pass{File: file, settings: settings}
	file.WithoutFollowing(func() {
		for _, r := range []rule{evalUsage, sqlConcatenation, unsafeRegex} {
			r.run(p)
		}
	})
	for _, hit := range p.hits {
		if !slices.ContainsFunc(awake, func(other Hit) bool { return other.Anchor == hit.Anchor }) {
			gists = append(gists, cmp.Or(hit.Gist, hit.Anchor))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(gists)))
}
