package lang

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var (
	sequenceKinds = facts.NamesOf("statement_block class_body interface_body object_type switch_case switch_default block body_statement block_body then else")
	// wholeValueKinds take an expression whole, so that brackets around it group nothing.
	wholeValueKinds = facts.NamesOf("return_statement arrow_function variable_declarator assignment")
	closers         = facts.NamesOf(") ] } >")
	plainQuotes     = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `'`)
)

type phraser struct {
	facts.Phrasing
	semicolonsCount bool
}

func newPhrasing() facts.Phrasing {
	return facts.Phrasing{Spellings: map[facts.Span]string{}, Depths: map[int]int{}}
}

func phrasingOf(root syntax.Node, semicolonsCount bool) facts.Phrasing {
	p := phraser{newPhrasing(), semicolonsCount}
	p.read(root, 1)
	return p.Phrasing
}

func (p phraser) read(n syntax.Node, depth int) {
	if sequenceKinds[n.Kind()] {
		depth++
		for statement := range n.Children() {
			p.Depths[statement.Start()] = depth
		}
	}
	if n.Kind() == "string" {
		p.respell(n)
	}
	tokens := slices.DeleteFunc(slices.Collect(n.Tokens()), func(token syntax.Node) bool { return strings.HasSuffix(token.Kind(), "comment") })
	for i, token := range tokens {
		if p.isOptional(n, tokens, i) {
			p.Spellings[spanOf(token)] = ""
		}
		p.read(token, depth)
	}
}

func (p phraser) isOptional(parent syntax.Node, tokens []syntax.Node, i int) bool {
	switch tokens[i].Kind() {
	case ";":
		inLoopHeading := parent.Kind() == "for_statement" || parent.Role() == "initializer" || parent.Role() == "condition"
		return !p.semicolonsCount && !inLoopHeading && (parent.Kind() != "empty_statement" || sequenceKinds[parent.Parent().Kind()])
	case ",":
		return sequenceKinds[parent.Kind()] || parent.Kind() == "match_arm" || isTrailingComma(parent, tokens, i)
	case "(", ")":
		return groupsNothing(parent)
	case "|":
		return i == 0 && parent.Kind() == "union_type"
	}
	return false
}

// isTrailingComma is false for one that makes a tuple of one, or a hole in a list.
func isTrailingComma(list syntax.Node, tokens []syntax.Node, i int) bool {
	if i == 0 || i != len(tokens)-2 || !closers[tokens[i+1].Kind()] || tokens[i-1].Kind() == "," || tokens[i-1].Kind() == "[" {
		return false
	}
	mayBeTuple := strings.HasPrefix(list.Kind(), "tuple") || list.Kind() == "subscript" || list.Kind() == "token_tree" && tokens[0].Kind() == "("
	return !mayBeTuple || list.Child(",") != tokens[i]
}

func groupsNothing(n syntax.Node) bool {
	if n.Kind() == "formal_parameters" {
		return n.Parent().Kind() == "arrow_function" && n.First() == n.Last() && facts.IsDottedName(n.First().Text())
	}
	inner := n.First().Kind()
	return n.Kind() == "parenthesized_expression" && wholeValueKinds[n.Parent().Kind()] && inner != "sequence_expression" && inner != "object"
}

// respell drops a string's quotes. It counts the holes and escapes, which Ruby's single quotes leave as text.
func (p phraser) respell(n syntax.Node) {
	text := n.Text()
	opening := strings.IndexAny(text, `"'`)
	if opening < 0 || opening > len(text)-2 {
		return
	}
	expanded := 0
	for part := range n.Children() {
		if holeKinds[part.Kind()] || part.Kind() == "escape_sequence" && plainQuotes.Replace(part.Text()) == part.Text() {
			expanded++
		}
	}
	content := text[opening+1 : len(text)-1]
	if !strings.ContainsAny(text[:opening], "rR") {
		content = plainQuotes.Replace(content)
	}
	p.Spellings[facts.Span{Start: n.Start() + opening, End: n.End()}] = strconv.Itoa(expanded) + `"` + content
}

func (w *goWalker) phrasing(file *ast.File) facts.Phrasing {
	p := newPhrasing()
	for n := range ast.Preorder(file) {
		if _, isStatement := n.(ast.Stmt); isStatement {
			p.Depths[w.span(n).Start] = 1 // braces tell the rest
		}
	}
	var previous facts.Span
	for token := range w.Tokens(w.Top.Span) {
		switch text := w.Text(token); {
		case w.InString(token.Start):
		case text == ";":
			p.Spellings[token] = ""
		case w.Text(previous) == "," && closers[text]:
			p.Spellings[previous] = ""
		}
		previous = token
	}
	return p
}
