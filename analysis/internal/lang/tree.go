package lang

import (
	"regexp"
	"strings"
	"sync"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

// A gap is valid syntax that a grammar lacks. Each group of its pattern is replaced by the matching
// text of with, padded with spaces, so that every offset stays the same.
type gap struct {
	pattern func() *regexp.Regexp
	with    []string
}

func newGap(pattern string, with ...string) gap {
	return gap{pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), with: with}
}

func bridge(source string, gaps []gap) string {
	out := []byte(source)
	for _, g := range gaps {
		for _, match := range g.pattern().FindAllSubmatchIndex(out, -1) {
			for i, replacement := range g.with {
				if start, end := match[2*i+2], match[2*i+3]; start >= 0 {
					copy(out[start:end], replacement+strings.Repeat(" ", end-start))
				}
			}
		}
	}
	return string(out)
}

// parseTree returns the tree with the fewest errors. It tries the source as it is, then with the
// gaps bridged, then with each further grammar, and stops at the first that has none.
func parseTree(source string, gaps []gap, grammars ...func() *syntax.Grammar) (*syntax.Tree, error) {
	best, err := grammars[0]().Parse(source, source)
	if err != nil || len(best.Errors()) == 0 {
		return best, err
	}
	bridged := bridge(source, gaps)
	if bridged == source {
		grammars = grammars[1:]
	}
	for _, grammar := range grammars {
		if tree, err := grammar().Parse(bridged, source); err == nil && len(tree.Errors()) < len(best.Errors()) {
			best = tree
		}
		if len(best.Errors()) == 0 {
			break
		}
	}
	return best, nil
}

// A walker is the part that the tree-sitter front ends share.
type walker struct {
	*facts.Builder
	visit func(syntax.Node)
}

func (w *walker) children(n syntax.Node) {
	for child := range n.Children() {
		w.visit(child)
	}
}

func (w *walker) statement(kind facts.StatementKind, n syntax.Node) {
	w.InStatement(kind, n.Start(), func() { w.children(n) })
}

// conditional adds an if, and then its alternatives beside it rather than inside it.
func (w *walker) conditional(kind facts.StatementKind, n syntax.Node) {
	visitWhere := func(alternative bool) {
		for child := range n.Children() {
			if (child.Role() == "alternative") == alternative {
				w.visit(child)
			}
		}
	}
	w.InStatement(kind, n.Start(), func() { visitWhere(false) })
	visitWhere(true)
}

// operation adds a statement for an operator that may skip its right side.
func (w *walker) operation(n syntax.Node) {
	switch n.Field("operator").Kind() {
	case "&&", "and":
		w.statement(facts.And, n)
	case "||", "or", "??":
		w.statement(facts.Or, n)
	default:
		w.children(n)
	}
}

// dottedName returns "a.b.c" for a chain of member accesses on a name, and "" for anything else.
func dottedName(n syntax.Node, memberKind, memberField string) string {
	const longestChain = 8
	suffix := ""
	for range longestChain {
		switch n.Kind() {
		case "identifier":
			return n.Text() + suffix
		case memberKind:
			n, suffix = n.Field("object"), "."+n.Field(memberField).Text()+suffix
		default:
			return ""
		}
	}
	return ""
}

func spanOf(n syntax.Node) facts.Span { return facts.Span{Start: n.Start(), End: n.End()} }
