package rules

// tooManyFunctions counts named functions and methods. Those inside another are part of it.
var tooManyFunctions = rule{"too-many-functions", func(p *pass) {
	count := 0
	for _, f := range p.functions() {
		if f.Name != "" && f.Outer == p.Top && !p.InTest(f.Start) {
			count++
		}
	}
	if count > p.settings.MaxFunctionsPerFile {
		p.report(0, "", "The file has %d functions; the limit is %d.", count, p.settings.MaxFunctionsPerFile).
			over(count, p.settings.MaxFunctionsPerFile, "maxFunctionsPerFile")
	}
}}
