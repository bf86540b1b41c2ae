package rules

// functionTooLong leaves tests alone, where a function is a suite or a table.
var functionTooLong = rule{"function-too-long", func(p *pass) {
	limit := p.settings.FunctionLengthThreshold
	for _, f := range p.functions() {
		if lines := p.Length(f); lines > limit && !p.InTest(f.Start) {
			p.report(f.Start, identity(f), "%s has %d lines; the limit is %d.", subject(f), lines, limit).
				over(lines, limit, "functionLengthThreshold").Multiple = lines / limit
		}
	}
}}
