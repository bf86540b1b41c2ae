package rules

import (
	"iter"
	"slices"

	"github.com/iris/iris/analysis/internal/facts"
)

// smell makes a security rule. None applies in tests, which handle no real input.
func smell(id string, run func(*pass)) rule {
	return rule{id, func(p *pass) {
		if !p.settings.EnableSecuritySmells || p.IsTest {
			return
		}
		before := len(p.hits)
		run(p)
		p.hits = p.hits[:before+len(slices.DeleteFunc(p.hits[before:], func(hit Hit) bool { return p.InTest(hit.at) }))]
	}}
}

// callsTo yields the calls of the names, each with its arguments.
func (p *pass) callsTo(names facts.Names) iter.Seq2[*facts.Call, []facts.Value] {
	return func(yield func(*facts.Call, []facts.Value) bool) {
		for i := range p.Calls {
			if call := &p.Calls[i]; names.Has(call) && !yield(call, call.Arguments()) {
				return
			}
		}
	}
}

func (p *pass) isFixed(value facts.Value) bool {
	return !slices.ContainsFunc(p.Flatten(value), func(part facts.Value) bool { return !p.IsConstant(part) })
}

func (p *pass) reportCall(call *facts.Call, format string, args ...any) {
	p.report(call.Start, identity(call.Function)+p.excerpt(call.Span), format, args...).Gist = anchorOf(p.excerpt(call.Span))
}
