package rules

import "slices"

// DeepestNesting is the most levels that are no finding.
const DeepestNesting = 4

// deepNesting reports each function once, on its first line. Outside functions it reports the deepest block.
var deepNesting = rule{"deep-nesting", func(p *pass) {
	for _, f := range append(slices.Clip(p.functions()), p.Top) {
		depth, deepest := f.Nesting()
		if depth <= DeepestNesting {
			continue
		}
		at := f.Start
		if f == p.Top {
			at = deepest
		}
		p.report(at, identity(f), "%s nests %d levels deep at line %d; the limit is %d.", subject(f), depth, p.Line(deepest), DeepestNesting).
			over(depth, DeepestNesting, "")
	}
}}
