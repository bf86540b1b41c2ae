package rules

var longParamList = rule{"long-param-list", func(p *pass) {
	if !p.settings.EnableLongParamDetection {
		return
	}
	for _, f := range p.functions() {
		if f.Parameters > p.settings.MaxParameterCount {
			p.report(f.Start, identity(f), "%s takes %d parameters; the limit is %d.", subject(f), f.Parameters, p.settings.MaxParameterCount).
				over(f.Parameters, p.settings.MaxParameterCount, "maxParameterCount")
		}
	}
}}
