package rules

import "github.com/iris/iris/analysis/internal/facts"

// consoleLog finds debug prints. What a program's entry point or a script prints is its output.
var consoleLog = rule{"console-log", func(p *pass) {
	if !p.settings.EnableConsoleLogWarnings || p.IsScript {
		return
	}
	for _, call := range p.Calls {
		if call.Prints && !call.InProgram && !inMain(call.Function) {
			p.report(call.Start, identity(call.Function)+p.excerpt(call.Span), "Debug print with %s.", call.Callee)
		}
	}
}}

func inMain(f *facts.Function) bool {
	for ; f.Outer != nil; f = f.Outer {
		if f.Name == "main" && f.Outer.Outer == nil {
			return true
		}
	}
	return false
}

// excerpt bounds what an anchor reads, since calls can nest without limit.
func (p *pass) excerpt(span facts.Span) string {
	const longest = 400
	return p.Source[span.Start:min(span.End, span.Start+longest)]
}
