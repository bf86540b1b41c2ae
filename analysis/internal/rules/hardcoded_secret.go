package rules

import (
	"sort"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/secret"
)

// hardcodedSecret finds known formats anywhere in the file, and random-looking values under a
// secret-like name. Its anchors hold no hash of a secret, which could be guessed against.
var hardcodedSecret = rule{"hardcoded-secret", func(p *pass) {
	if !p.settings.EnableSecretsDetection {
		return
	}
	known := secret.Find(p.Source)
	// Tests and documentation are full of made-up passwords. A provider's own format is real anywhere.
	madeUp := func(at int) bool { return p.IsProse || p.InTest(at) }
	for _, match := range known {
		if match.IsGeneric() && madeUp(match.Start) {
			continue
		}
		p.report(match.Origin, match.Kind, "Hard-coded %s (%s). Revoke it, and read the new one from the environment or a secret store.",
			match.Kind, secret.Mask(p.Source[match.Start:match.End]))
	}
	for _, assignment := range p.Assignments {
		if !secret.IsSecretName(assignment.Name) || madeUp(assignment.At.Start) {
			continue
		}
		literal := assignment.Value()
		if !literal.IsString || !secret.Named(assignment.Name, p.Text(literal.Span)) {
			continue
		}
		next := sort.Search(len(known), func(i int) bool { return known[i].End > literal.Start })
		if next == len(known) || known[next].Start >= literal.End {
			p.report(literal.Start, assignment.Name, "Hard-coded secret in %s (%s). Change it, and read the new one from the environment or a secret store.",
				shortName(assignment.Name), secret.Mask(p.Text(literal.Span)))
		}
	}
}}

// SecretLines returns the lines that hold a secret, even where the rule is switched off.
func SecretLines(file *facts.File) []int {
	p := &pass{File: file, settings: report.Settings{EnableSecretsDetection: true}}
	hardcodedSecret.run(p)
	lines := make([]int, len(p.hits))
	for i, hit := range p.hits {
		lines[i] = hit.Line
	}
	return lines
}
