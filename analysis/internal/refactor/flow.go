package refactor

import (
	"slices"
	"sort"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/report"
)

// A run is consecutive statements of one block.
type run struct {
	facts.Span
	block *facts.Block
	// isLast says that it ends its block.
	isLast bool
	// function is the innermost around it.
	function *facts.Function
}

func (p *planner) functionAt(offset int) *facts.Function {
	next := sort.Search(len(p.Functions), func(i int) bool { return p.Functions[i].Start > offset })
	if next == 0 {
		return p.Top
	}
	f := p.Functions[next-1]
	for f.Outer != nil && !f.Contains(offset) {
		f = f.Outer
	}
	return f
}

func anyIn(offsets []int, span facts.Span) bool {
	at := sort.SearchInts(offsets, span.Start)
	return at < len(offsets) && offsets[at] < span.End
}

// flowOf returns what a function made of the run would take and give, or false if it cannot be one.
func (p *planner) flowOf(r run) (*report.Flow, bool) {
	flow := &report.Flow{Inputs: []string{}, Outputs: []string{}, UsesSelf: anyIn(p.layout.Selves, r.Span)}
	if !p.addExits(flow, r) {
		return nil, false
	}
	for _, at := range p.layout.Awaits[sort.SearchInts(p.layout.Awaits, r.Start):sort.SearchInts(p.layout.Awaits, r.End)] {
		flow.Awaits = flow.Awaits || p.functionAt(at) == r.function
	}
	var seen []*facts.Binding
	for _, m := range p.layout.MentionsIn(r.Span) {
		// A field or a name of the file is in reach of any function, and a name declared inside stays there.
		if b := m.Binding; b != nil && !slices.Contains(seen, b) && b.Reach().Holds(r.Span) && !b.IsFileWide() && p.functionAt(b.Reach().End-1) != p.Top {
			if seen = append(seen, b); !p.addVariable(flow, r, b) {
				return nil, false
			}
		}
	}
	return flow, true
}

func (p *planner) addExits(flow *report.Flow, r run) bool {
	exits := p.layout.Exits
	for i := sort.Search(len(exits), func(i int) bool { return exits[i].At >= r.Start }); i < len(exits) && exits[i].At < r.End; i++ {
		switch {
		case r.Holds(exits[i].Target):
		case !exits[i].IsReturn:
			return false
		case r.isLast && r.block.Kind == facts.FunctionBody:
			flow.Returns = "last"
		default:
			flow.Returns = "early"
		}
	}
	return true
}

// addVariable returns false for one that a closure would see differently once it is passed by value.
func (p *planner) addVariable(flow *report.Flow, r run, b *facts.Binding) bool {
	var setBefore, setInside, setAfter, altered, captured bool
	home := p.functionAt(b.Reach().End - 1)
	for _, m := range p.mentions[b] {
		at := p.functionAt(m.Start)
		if m.Sets && at != home && at != r.function && !b.FirstSite().Holds(m.Span) {
			return false
		}
		inside := r.Holds(m.Span)
		setBefore, setAfter = setBefore || m.Sets && m.Start < r.Start, setAfter || m.Sets && m.Start >= r.End
		setInside, altered, captured = setInside || inside && m.Sets, altered || inside && m.Alters, captured || inside && at != r.function
	}
	isOutput := setInside && p.isReadLater(b, r, home)
	isHoisted := setAfter && !setBefore && !setInside
	if isOutput {
		flow.Outputs = append(flow.Outputs, b.Name)
	}
	if (setBefore || isHoisted) && p.isReadUnset(b, r.Span) || setBefore && isOutput && !p.isSetAt(b, r.Span, r.End) {
		if flow.Inputs = append(flow.Inputs, b.Name); altered {
			flow.Alters = append(flow.Alters, b.Name)
		}
	}
	// A closure in the run would keep the value that it was made with.
	return !captured || !setAfter || isHoisted && b.Kind == facts.Func
}

// isReadUnset reports whether a span may read the value that the name had before it.
func (p *planner) isReadUnset(b *facts.Binding, span facts.Span) bool {
	return slices.ContainsFunc(p.mentions[b], func(m facts.Mention) bool { return m.Reads && span.Holds(m.Span) && !p.isSetAt(b, span, m.Start) })
}

// isSetAt reports whether something in a span is sure to have set the name by an offset.
func (p *planner) isSetAt(b *facts.Binding, span facts.Span, offset int) bool {
	return slices.ContainsFunc(p.mentions[b], func(m facts.Mention) bool {
		return m.Sets && span.Holds(m.Span) && m.Covers.Start <= offset && offset <= m.Covers.End
	})
}

// isReadLater also looks before the run, where that comes again: in a loop, or outside a closure.
func (p *planner) isReadLater(b *facts.Binding, r run, home *facts.Function) bool {
	if p.isReadUnset(b, facts.Span{Start: r.End, End: b.Reach().End}) {
		return true
	}
	if slices.ContainsFunc(p.mentions[b], func(m facts.Mention) bool {
		return m.Reads && (home != r.function || m.Start < r.Start && p.functionAt(m.Start) != home)
	}) {
		return true
	}
	return b.FirstSite().Start < r.Start && slices.ContainsFunc(p.layout.Blocks, func(loop *facts.Block) bool {
		heading := facts.Span{Start: p.LineStart(max(p.Line(loop.Start)-1, 1)), End: r.End}
		return loop.Kind == facts.LoopBody && loop.Holds(r.Span) && !loop.Holds(b.FirstSite()) && p.isReadUnset(b, heading)
	})
}
