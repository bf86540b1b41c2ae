package lang

import (
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var python = Language{"python", parsePython}

var pythonGaps = []gap{
	// A template string has the grammar of an f-string.
	newGap(`(?i)(?:^|[^\w"'\\%])r?(t)r?["']`, "f"),
	// A default for a type parameter.
	newGap(`(?m)^\s*(?:async +)?(?:def|class|type) +\w+\[[^=\n(]*?`+strings.Repeat(`(?:( *= *[\w.*| ]+(?:\[[^\[\]\n]*\])?)[^=\n(\]]*)?`, 3)+`\]`, "", "", ""),
}

var pythonPrints = wordSet("print builtins.print pprint.pprint pprint.pp")

func parsePython(source string) (*facts.File, error) {
	tree, err := parseTree(source, pythonGaps, syntax.Python)
	if err != nil {
		return nil, err
	}
	w := &pythonWalker{walker: walker{Builder: facts.NewBuilder(source)}, redirected: map[facts.Span]bool{}}
	w.visit, w.SyntaxErrors = w.node, tree.Errors()
	w.children(tree.Root())
	w.Exports = pythonExports(tree.Root())
	return w.Finish(func(call facts.Call) bool { return pythonPrints[call.Callee] && !w.redirected[call.Span] }), nil
}

type pythonWalker struct {
	walker
	// redirected holds the calls that name the stream to write to, which is never an oversight.
	redirected map[facts.Span]bool
}

var pythonStatements = map[string]facts.StatementKind{
	"elif_clause": facts.ElseIf, "else_clause": facts.Else, "match_statement": facts.Switch, "try_statement": facts.Try,
	"except_clause": facts.Catch, "except_group_clause": facts.Catch, "conditional_expression": facts.Choice, "if_clause": facts.Choice,
}

func (w *pythonWalker) node(n syntax.Node) {
	switch kind := n.Kind(); kind {
	case "identifier":
	case "comment":
		w.Comments = append(w.Comments, spanOf(n))
	case "string":
		w.literal(n)
	case "function_definition", "lambda":
		w.function(n)
	case "class_definition":
		w.Bind(n.Field("name").Text(), "")
		w.InScope(facts.ClassScope, func() { w.children(n) })
	case "call":
		w.call(n)
	case "import_statement", "import_from_statement":
		w.importStatement(n)
	case "assignment", "named_expression", "as_pattern_target":
		w.bindTarget(n.First())
		w.children(n)
	case "for_statement", "while_statement":
		w.bindTarget(n.Field("left"))
		w.conditional(facts.Loop, n)
	case "for_in_clause":
		w.bindTarget(n.Field("left"))
		w.statement(facts.Choice, n)
	case "if_statement":
		w.branch(n)
	case "boolean_operator":
		w.operation(n)
	default:
		w.other(kind, n)
	}
}

func (w *pythonWalker) other(kind string, n syntax.Node) {
	statement := pythonStatements[kind]
	switch {
	case kind == "case_clause" && n.First().Text() != "_":
		w.statement(facts.Case, n)
	case statement == 0, statement == facts.Else && n.Parent().Kind() == "try_statement":
		w.children(n)
	default:
		w.statement(statement, n)
	}
}

func (w *pythonWalker) branch(n syntax.Node) {
	outside, condition := w.InProgram, n.Field("condition")
	w.InProgram = outside || condition.Child("==").Exists() &&
		strings.Contains(condition.Text(), "__name__") && strings.Contains(condition.Text(), "__main__")
	w.conditional(facts.If, n)
	w.InProgram = outside
}

func (w *pythonWalker) function(n syntax.Node) {
	function := facts.Function{Span: spanOf(n), Name: n.Field("name").Text()}
	if n.Kind() == "lambda" {
		function.Name = pythonNameGivenTo(n)
	} else {
		w.Bind(function.Name, "")
	}
	for parameter := range n.Field("parameters").Children() {
		isReceiver := function.Parameters == 0 && isPythonReceiver(parameter)
		if kind := parameter.Kind(); kind != "comment" && !strings.HasSuffix(kind, "_separator") && !isReceiver {
			function.Parameters++
		}
	}
	w.InFunction(function, func() {
		for parameter := range n.Field("parameters").Children() {
			w.bindTarget(parameter)
		}
		w.children(n)
	})
}

func isPythonReceiver(parameter syntax.Node) bool {
	if parameter.Kind() == "typed_parameter" {
		parameter = parameter.First()
	}
	return parameter.Text() == "self" || parameter.Text() == "cls"
}

// pythonNameGivenTo returns the variable, key or parameter whose value n is.
func pythonNameGivenTo(n syntax.Node) string {
	if n.Role() != "value" && (n.Role() != "right" || n.Parent().Kind() != "assignment") || n.Parent().Kind() == "subscript" {
		return ""
	}
	target := n.Parent().First()
	switch target.Kind() {
	case "attribute":
		target = target.Field("attribute")
	case "subscript":
		target = target.Field("subscript")
	}
	if target.Kind() == "string" {
		return target.Child("string_content").Text()
	}
	if target.Kind() != "identifier" {
		return ""
	}
	return target.Text()
}

func (w *pythonWalker) literal(n syntax.Node) {
	if n.Child("interpolation").Exists() {
		w.children(n)
	} else if content := n.Child("string_content"); content.Exists() {
		w.Literals = append(w.Literals, facts.Literal{Span: spanOf(content), Name: pythonNameGivenTo(n)})
	}
}

func (w *pythonWalker) call(n syntax.Node) {
	if callee := dottedName(n.Field("function"), "attribute", "attribute"); callee != "" {
		w.AddCall(spanOf(n), callee)
		for argument := range n.Field("arguments").Children() {
			if name := argument.Field("name").Text(); argument.Kind() == "keyword_argument" && (name == "file" || name == "stream") {
				w.redirected[spanOf(n)] = true
			}
		}
	}
	w.children(n)
}
