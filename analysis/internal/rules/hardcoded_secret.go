package rules

import (
	"sort"

	"github.com/iris/iris/internal/secret"
)

// hardcodedSecret finds known formats anywhere in the file, and random-looking values under a
// secret-like name. Its anchors hold no hash of a secret, which could be guessed against.
var hardcodedSecret = rule{"hardcoded-secret", func(p *pass) {
	if !p.settings.EnableSecretsDetection {
		return
	}
	known := secret.Find(p.Source)
	for _, match := range known {
		p.report(match.Origin, match.Kind, "Hard-coded %s (%s). Revoke it, and read the new one from the environment or a secret store.",
			match.Kind, secret.Mask(p.Source[match.Start:match.End]))
	}
	for _, literal := range p.Literals {
		if literal.Name == "" || !secret.Named(literal.Name, p.Text(literal.Span)) {
			continue
		}
		next := sort.Search(len(known), func(i int) bool { return known[i].End > literal.Start })
		if next == len(known) || known[next].Start >= literal.End {
			p.report(literal.Start, literal.Name, "Hard-coded secret in %s (%s). Change it, and read the new one from the environment or a secret store.",
				shortName(literal.Name), secret.Mask(p.Text(literal.Span)))
		}
	}
}}
