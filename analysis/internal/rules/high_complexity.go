package rules

const (
	pathsPerPoint = 3
	highestScore  = 10
)

// highComplexity scores a file from 1 to 10 by its most complex function, and reports each function
// that alone puts the file over the threshold.
var highComplexity = rule{"high-complexity", func(p *pass) {
	for _, f := range p.functions() {
		paths := f.Cyclomatic()
		if score := min((paths+pathsPerPoint-1)/pathsPerPoint, highestScore); score > p.settings.ComplexityThreshold {
			p.report(f.Start, identity(f), "%s has %d paths through it, a complexity of %d out of %d; the limit is %d.",
				subject(f), paths, score, highestScore, p.settings.ComplexityThreshold)
		}
	}
}}
