package lang

import (
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

// The grammars mostly agree on these names, or at least do not use one for two things.
var (
	stringKinds = facts.NamesOf(`string template_string string_literal raw_string_literal verbatim_string_literal
		interpolated_string_expression heredoc_body text_block`)
	holeKinds       = facts.NamesOf("template_substitution interpolation")
	binaryKinds     = facts.NamesOf("binary_expression binary_operator binary comparison_operator")
	argumentKinds   = facts.NamesOf("arguments argument_list argument")
	wrapperKinds    = facts.NamesOf("parenthesized_expression argument reference_expression")
	assignmentKinds = facts.NamesOf(`variable_declarator assignment_expression assignment pair keyword_argument field_initializer
		public_field_definition field_definition assignment_pattern default_parameter typed_default_parameter jsx_attribute
		let_declaration const_item static_item element_value_pair property_declaration`)
)

// sidesOf returns the two sides of anything that gives a value a name, or no nodes.
func sidesOf(n syntax.Node) (target, value syntax.Node) {
	if !assignmentKinds[n.Kind()] {
		return target, value
	}
	afterEquals := false
	for child := range n.Tokens() {
		switch role := child.Role(); {
		case role == "name" || role == "left" || role == "key" || role == "pattern" || role == "field" || role == "property":
			target = child
		case role == "value" || role == "right" || afterEquals && !value.Exists():
			value = child
		}
		afterEquals = child.Kind() == "="
	}
	if !target.Exists() {
		target = n.First()
	}
	return target, value
}

func (w *walker) lazy(n syntax.Node) func() facts.Value {
	if !n.Exists() {
		return nil
	}
	return func() facts.Value { return w.valueOf(n) }
}

func (w *walker) assignment(n syntax.Node) {
	if target, value := sidesOf(n); value.Exists() {
		w.Assign(facts.LastWord(target.Text()), spanOf(value), w.lazy(value))
	}
	w.children(n)
}

// reassignment is assignment where it declares nothing.
func (w *walker) reassignment(n syntax.Node) {
	w.Reassign(n.Field("left").Text())
	w.assignment(n)
}

// declare binds the name on the left, or each name of a pattern there.
func (w *walker) declare(n syntax.Node, private bool, bind func(facts.Binding)) {
	if target, value := sidesOf(n); target.Kind() == "identifier" || target.Kind() == "constant" {
		binding := declared(target, privateIf(private, facts.Variable))
		binding.Value = w.lazy(value)
		bind(binding)
	} else {
		w.bindNames(target)
	}
	w.assignment(n)
}

func (w *walker) valueOf(n syntax.Node) facts.Value {
	for wrapperKinds[n.Kind()] && n.First().Exists() {
		n = n.Last()
	}
	switch {
	case stringKinds[n.Kind()]:
		return stringValue(n)
	case n.Kind() == "concatenated_string":
		var parts []facts.Value
		for child := range n.Children() {
			parts = append(parts, w.valueOf(child))
		}
		return facts.Value{Span: spanOf(n), Parts: parts}
	case !isSum(n):
		return facts.Value{Span: spanOf(n)}
	}
	whole := facts.Value{Span: spanOf(n)}
	for ; isSum(n); n = n.Field("left") {
		whole.Parts = append(whole.Parts, w.valueOf(n.Field("right")))
	}
	whole.Parts = append(whole.Parts, w.valueOf(n))
	slices.Reverse(whole.Parts)
	return whole
}

func isSum(n syntax.Node) bool { return binaryKinds[n.Kind()] && n.Field("operator").Kind() == "+" }

func stringValue(n syntax.Node) facts.Value {
	text, inner := n.Text(), spanOf(n)
	if n.Kind() != "heredoc_body" {
		inner.Start += len(text) - len(strings.TrimLeft(text[max(strings.IndexAny(text[:min(len(text), 6)], "\"'`"), 0):], "\"'`"))
		inner.End = max(inner.Start, n.Start()+len(strings.TrimRight(strings.TrimRight(text, "#"), "\"'`")))
	}
	var parts []facts.Value
	for hole := range n.Children() {
		if holeKinds[hole.Kind()] && hole.End()-hole.Start() > len("{}") {
			code := facts.Span{Start: hole.Start() + strings.IndexByte(hole.Text(), '{') + 1, End: hole.End() - 1}
			parts = append(parts, facts.Value{Span: facts.Span{Start: min(inner.Start, hole.Start()), End: hole.Start()}, IsString: true}, facts.Value{Span: code})
			inner = facts.Span{Start: hole.End(), End: max(inner.End, hole.End())}
		}
	}
	if last := (facts.Value{Span: inner, IsString: true}); parts != nil {
		return facts.Value{Span: spanOf(n), Parts: append(parts, last)}
	}
	return facts.Value{Span: inner, IsString: true}
}

func (w *walker) text(n syntax.Node) {
	value := stringValue(n)
	if value.Parts != nil && !isSum(n.Parent()) && !w.bindsHoles(n) {
		w.Joins = append(w.Joins, facts.Join{Span: value.Span, Value: w.lazy(n)})
	}
	for _, part := range append(value.Parts, value) {
		if part.IsString {
			w.Strings = append(w.Strings, part.Span)
		}
	}
	w.children(n)
}

// bindsHoles holds for a template whose holes are handed over one by one, and not pasted in: one with
// a tag, a t-string, or an argument of Entity Framework's interpolating methods.
func (w *walker) bindsHoles(template syntax.Node) bool {
	before := strings.TrimRight(w.Source[:template.Start()], "( \n\t")
	if generic := strings.LastIndexByte(before[max(len(before)-longestType, 0):], '<'); generic >= 0 && strings.HasSuffix(before, ">") {
		before = before[:max(len(before)-longestType, 0)+generic]
	}
	return template.Role() == "arguments" || template.Text()[0] == 't' ||
		template.Kind() == "interpolated_string_expression" && boundQueries[facts.LastWord(before)]
}

const longestType = 40

var boundQueries = facts.NamesOf("SqlQuery FromSql FromSqlInterpolated ExecuteSql ExecuteSqlAsync ExecuteSqlInterpolated ExecuteSqlInterpolatedAsync")

func (w *walker) pattern(n syntax.Node) { w.Patterns = append(w.Patterns, spanOf(n)) }

func (w *walker) number(n syntax.Node) {
	if parent := n.Parent().Kind(); !w.AtTop() && (binaryKinds[parent] || argumentKinds[parent]) {
		w.Numbers = append(w.Numbers, spanOf(n))
	}
}

// operation adds a statement for an operator that may skip its right side, and a Join for a sum.
func (w *walker) operation(n syntax.Node) {
	switch operator := n.Field("operator").Kind(); {
	case operator == "&&" || operator == "and":
		statement(facts.And)(w, n)
		return
	case operator == "||" || operator == "or" || operator == "??":
		statement(facts.Or)(w, n)
		return
	case operator == "+" && !isSum(n.Parent()):
		w.Joins = append(w.Joins, facts.Join{Span: spanOf(n), Value: w.lazy(n)})
	case operator == "%":
		w.addFormat(n, n.Field("left"), n.Field("right"))
	}
	w.children(n)
}

// addFormat adds a Join for a template that is filled by an operator, or by a method of its own.
func (w *walker) addFormat(n, template, values syntax.Node) {
	if stringKinds[template.Kind()] {
		w.Joins = append(w.Joins, facts.Join{Span: spanOf(n), IsFormat: true, Value: func() facts.Value {
			return facts.Value{Span: spanOf(n), Parts: append([]facts.Value{w.valueOf(template)}, w.valuesOf(values)...)}
		}})
	}
}

// valuesOf returns the items of a list of arguments, or else the one value.
func (w *walker) valuesOf(list syntax.Node) []facts.Value {
	if kind := list.Kind(); !argumentKinds[kind] && kind != "tuple" && kind != "token_tree" {
		return []facts.Value{w.valueOf(list)}
	}
	var values []facts.Value
	for child := range list.Children() {
		if !strings.HasSuffix(child.Kind(), "comment") {
			values = append(values, w.valueOf(child))
		}
	}
	return values
}

func (w *walker) call(n syntax.Node) {
	arguments := n.Field("arguments")
	if !arguments.Exists() {
		arguments = n.Child("token_tree")
	}
	if arguments.Exists() {
		w.AddCall(spanOf(n), w.Source[n.Start():arguments.Start()], func() []facts.Value { return w.valuesOf(arguments) })
	}
	w.children(n)
}
