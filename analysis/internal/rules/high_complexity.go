package rules

import "github.com/iris/iris/analysis/internal/facts"

// highComplexity reports each function that puts its file, which scores as its worst, over the threshold.
var highComplexity = rule{"high-complexity", func(p *pass) {
	limit := p.settings.ComplexityThreshold
	for _, f := range p.functions() {
		if score := f.Complexity(); score > limit {
			p.report(f.Start, identity(f), "%s has a complexity of %d out of %d (cyclomatic %d, cognitive %d); the limit is %d.",
				subject(f), score, facts.HighestComplexity, f.Cyclomatic(), f.Cognitive(), limit).over(score, limit, "complexityThreshold")
		}
	}
}}
