package lang

import (
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var (
	// JavaScript with Flow's annotations mostly parses as TSX.
	javaScript    = Language{"javascript", scriptParser(syntax.JavaScript, syntax.TSX)}
	typeScript    = Language{"typescript", scriptParser(syntax.TypeScript)}
	typeScriptJSX = Language{"typescript", scriptParser(syntax.TSX)}
)

var scriptGaps = []gap{
	newGap(`(?m)(?:^|[;{(])\s*(await +)?(using) +[\w$]+ *(?:[=:]|of\b)`, "", "const"),
	newGap(`\bexport +(type) *\*`, ""),
	newGap(`\bimport +(defer) +\*`, ""),
	newGap(`[<,]\s*((?:in +)?out|in) +[A-Z]\w*\b`, ""),
	newGap(`\b(accessor) +[#\w$]+ *[=:;!?]`, ""),
	newGap(`["'] +((?:assert|with) *\{[^{}\n]*\})`, ""),
	// A bare ampersand in JSX. As an operator, | parses wherever & does.
	newGap(`[^&](&)(?:[^&\w#]|\w+[^\w;])`, "|"),
}

var scriptPrints = wordSet("console.log console.debug console.trace console.dir console.table")

func scriptParser(grammars ...func() *syntax.Grammar) func(string) (*facts.File, error) {
	return func(source string) (*facts.File, error) {
		tree, err := parseTree(source, scriptGaps, grammars...)
		if err != nil {
			return nil, err
		}
		w := &scriptWalker{walker{Builder: facts.NewBuilder(source)}}
		w.visit, w.SyntaxErrors = w.node, tree.Errors()
		w.children(tree.Root())
		w.addExports(tree.Root())
		return w.Finish(func(call facts.Call) bool {
			first, rest, _ := strings.Cut(call.Callee, ".")
			return scriptPrints[call.Callee] || (first == "window" || first == "globalThis" || first == "global") && scriptPrints[rest]
		}), nil
	}
}

type scriptWalker struct{ walker }

var scriptStatements = map[string]facts.StatementKind{
	"while_statement": facts.Loop, "do_statement": facts.Loop, "switch_statement": facts.Switch, "switch_case": facts.Case,
	"try_statement": facts.Try, "ternary_expression": facts.Choice,
}

func (w *scriptWalker) node(n syntax.Node) {
	switch kind := n.Kind(); kind {
	case "identifier", "property_identifier":
	case "comment":
		w.Comments = append(w.Comments, spanOf(n))
	case "string", "template_string":
		w.literal(n)
	case "function_declaration", "generator_function_declaration", "function_expression", "generator_function", "arrow_function", "method_definition":
		w.function(n)
	case "call_expression":
		w.call(n)
	case "import_statement", "export_statement":
		w.moduleStatement(n)
	case "variable_declarator", "class_declaration", "enum_declaration":
		w.declaration(n)
	case "statement_block", "switch_body":
		w.InScope(facts.BlockScope, func() { w.children(n) })
	case "for_statement", "for_in_statement":
		w.scopedStatement(facts.Loop, n)
	case "catch_clause":
		w.scopedStatement(facts.Catch, n)
	case "if_statement", "else_clause":
		w.branch(n)
	case "binary_expression":
		w.operation(n)
	case "statement_identifier":
		if n.Parent().Kind() != "labeled_statement" {
			w.statement(facts.Jump, n)
		}
	default:
		if statement := scriptStatements[kind]; statement != 0 {
			w.statement(statement, n)
		} else {
			w.children(n)
		}
	}
}

func (w *scriptWalker) branch(n syntax.Node) {
	switch {
	case n.Kind() == "if_statement" && n.Parent().Kind() == "else_clause":
		w.conditional(facts.ElseIf, n)
	case n.Kind() == "if_statement":
		outside := w.InProgram
		condition := n.Field("condition").Text()
		w.InProgram = outside || strings.HasPrefix(condition, "(require.main ==") || condition == "(import.meta.main)"
		w.conditional(facts.If, n)
		w.InProgram = outside
	case n.First().Kind() == "if_statement":
		w.children(n)
	default:
		w.statement(facts.Else, n)
	}
}

func (w *scriptWalker) scopedStatement(kind facts.StatementKind, n syntax.Node) {
	w.InScope(facts.BlockScope, func() {
		w.bindPattern(n.Field("parameter"), "", w.Bind)
		if n.Field("kind").Exists() {
			w.bindPattern(n.Field("left"), "", w.Bind)
		}
		w.statement(kind, n)
	})
}

func (w *scriptWalker) function(n syntax.Node) {
	name := n.Field("name")
	function := facts.Function{Span: spanOf(n), Name: name.Text()}
	if strings.HasSuffix(n.Kind(), "_declaration") {
		w.Bind(name.Text(), "")
	} else if given := scriptNameGivenTo(n); given != "" {
		function.Name = given
	}
	if n.Kind() == "method_definition" && name.Exists() {
		function.Start = name.Start() // after its decorators
	}
	parameters := scriptParameters(n)
	function.Parameters = len(parameters)
	w.InFunction(function, func() {
		if n.Kind() != "method_definition" {
			w.Bind(name.Text(), "")
		}
		for _, parameter := range parameters {
			w.bindPattern(parameter, "", w.Bind)
		}
		w.children(n)
	})
}

func scriptParameters(function syntax.Node) []syntax.Node {
	if only := function.Field("parameter"); only.Exists() {
		return []syntax.Node{only}
	}
	var parameters []syntax.Node
	for parameter := range function.Field("parameters").Children() {
		if parameter.Kind() != "comment" && parameter.Field("pattern").Kind() != "this" {
			parameters = append(parameters, parameter)
		}
	}
	return parameters
}

// scriptNameGivenTo returns the variable, key or attribute whose value n is.
func scriptNameGivenTo(n syntax.Node) string {
	parent := n.Parent()
	if parent.Kind() == "jsx_attribute" {
		return parent.First().Text()
	}
	if n.Role() != "value" && n.Role() != "right" || parent.Kind() == "binary_expression" {
		return ""
	}
	for _, field := range []string{"name", "key", "property", "left", "pattern"} {
		target := parent.Field(field)
		switch target.Kind() {
		case "":
			continue
		case "member_expression":
			target = target.Field("property")
		case "subscript_expression":
			target = target.Field("index")
		}
		if target.Kind() == "string" || strings.HasSuffix(target.Kind(), "identifier") {
			return strings.Trim(target.Text(), `"'`)
		}
	}
	return ""
}

func (w *scriptWalker) literal(n syntax.Node) {
	if n.Child("template_substitution").Exists() {
		w.children(n)
	} else if n.End()-n.Start() >= len(`""`) {
		w.Literals = append(w.Literals, facts.Literal{Span: facts.Span{Start: n.Start() + 1, End: n.End() - 1}, Name: scriptNameGivenTo(n)})
	}
}

func (w *scriptWalker) call(n syntax.Node) {
	if module := requiredModule(n); module != "" {
		w.addImport(module, n)
	}
	if callee := dottedName(n.Field("function"), "member_expression", "property"); callee != "" {
		w.AddCall(spanOf(n), callee)
	}
	w.children(n)
}
