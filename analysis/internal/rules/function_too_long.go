package rules

var functionTooLong = rule{"function-too-long", func(p *pass) {
	limit := p.settings.FunctionLengthThreshold
	for _, f := range p.functions() {
		if lines := p.Line(f.End-1) - p.Line(f.Start) + 1; lines > limit {
			p.report(f.Start, identity(f), "%s has %d lines; the limit is %d.", subject(f), lines, limit).Multiple = lines / limit
		}
	}
}}
