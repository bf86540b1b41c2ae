package lang

import (
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var (
	// JavaScript with Flow's annotations mostly parses as TSX.
	javaScript    = Language{"javascript", script(false, syntax.JavaScript, syntax.TSX).parse}
	typeScript    = Language{"typescript", script(true, syntax.TypeScript).parse}
	typeScriptJSX = Language{"typescript", script(true, syntax.TSX).parse}
)

func script(typed bool, grammars ...func() *syntax.Grammar) dialect {
	return dialect{
		grammars: grammars, gaps: scriptGaps, vocabulary: scriptVocabulary, handlers: scriptHandlers,
		start: startScript, finish: (*walker).addExports, load: scriptLoad, typed: typed, isPublic: isPublicInScript,
	}
}

var scriptGaps = []gap{
	newGap(`(?m)(?:^|[;{(])\s*(await +)?(using) +[\w$]+ *(?:[=:]|of\b)`, "", "const"),
	newGap(`\bexport +(type) *\*`, ""),
	newGap(`\bimport +(defer) +\*`, ""),
	newGap(`[<,]\s*((?:in +)?out|in) +[A-Z]\w*\b`, ""),
	newGap(`\b(accessor) +[#\w$]+ *[=:;!?]`, ""),
	newGap(`["'] +((?:assert|with) *\{[^{}\n]*\})`, ""),
	// An import type, which then reads as a plain name.
	newGap(`(import\(\s*["'][^"'\n]*["']\s*\))(?:\.[A-Z]|\s*>)`, "T"),
	// A generic call signature that follows another with no semicolon.
	newGap(`[\w>\])}]\n\s*( )<\s*(?:const )?[A-Z]\w*(?: extends| =|,|>\()`, ";"),
	// A member whose name starts like an operator, after a line with no semicolon.
	newGap(`\n\s*(in)(?:stanceof)?_\w*\??:`, "_n"),
	// A statement that starts with a bracket, after an arrow function with no semicolon.
	newGap(`\}\n\s*( )\[\.\.\.`, ";"),
	// A bare ampersand in JSX. As an operator, | parses wherever & does.
	newGap(`[^&](&)(?:[^&\w#]|\w+[^\w;])`, "|"),
}

// globally adds the spellings of a global that go through the global object.
func globally(words string) facts.Names {
	names := facts.Names{}
	for word := range strings.FieldsSeq(words) {
		for _, object := range []string{"", "window.", "globalThis.", "global.", "self."} {
			names[object+word] = true
		}
	}
	return names
}

var scriptVocabulary = &facts.Vocabulary{
	Prints:     globally("console.log console.debug console.dir console.table"),
	Evals:      globally("eval Function vm.runInThisContext vm.runInNewContext"),
	Timers:     globally("setTimeout setInterval"),
	WeakHashes: facts.NamesOf("md5 sha1 crypto-js.MD5 crypto-js.SHA1 CryptoJS.MD5 CryptoJS.SHA1"),
	Hashes:     facts.NamesOf(".createHash crypto.createHash crypto.hash crypto.subtle.digest"),
	Random:     globally("Math.random"),
	Patterns:   globally("RegExp"),
	Formats:    facts.NamesOf("util.format"),
	Redirects:  facts.NamesOf(".redirect"),
	TrustsAll:  facts.NamesOf("rejectUnauthorized=false strictSSL=false NODE_TLS_REJECT_UNAUTHORIZED=0"),
	Loaders:    facts.NamesOf("require import import.meta.glob require.context"),
	Commands:   facts.NamesOf("commander yargs cac meow minimist citty @oclif/core"),

	ExactScopes: true, LinesMayJoin: true,
}

var scriptHandlers = handlersOf(map[string]handler{
	"comment":                        (*walker).comment,
	"string template_string":         (*walker).text,
	"number":                         (*walker).number,
	"regex_pattern":                  (*walker).pattern,
	"binary_expression":              (*walker).operation,
	"call_expression new_expression": (*walker).scriptCall,
	"function_declaration generator_function_declaration function_expression generator_function arrow_function method_definition": (*walker).scriptFunction,
	"pair public_field_definition field_definition assignment_pattern jsx_attribute":                                              (*walker).assignment,
	"assignment_expression augmented_assignment_expression":                                                                       (*walker).reassignment,

	"import_statement export_statement":                      (*walker).moduleStatement,
	"variable_declarator class_declaration enum_declaration": (*walker).scriptDeclaration,
	"statement_block switch_body":                            (*walker).block,
	"if_statement":                                           entryPoint("require.main", "!module.parent", "import.meta.main"),
	"for_statement for_in_statement":                         scriptScoped(facts.Loop),
	"while_statement do_statement":                           statement(facts.Loop),
	"switch_statement":                                       statement(facts.Switch),
	"switch_case":                                            statement(facts.Case),
	"try_statement":                                          statement(facts.Try),
	"catch_clause":                                           scriptScoped(facts.Catch),
	"ternary_expression":                                     statement(facts.Choice),
	"break_statement continue_statement":                     (*walker).jumpIfLabelled,
	"debugger_statement":                                     func(w *walker, n syntax.Node) { w.Breakpoints = append(w.Breakpoints, n.Start()) },
	"with_statement": func(w *walker, n syntax.Node) {
		w.Dynamic = true
		w.children(n)
	},
	"predefined_type": func(w *walker, n syntax.Node) {
		if n.Text() == "any" {
			w.AnyTypes = append(w.AnyTypes, n.Start())
		}
	},
})

// startScript tells a module from a classic script, whose top-level names are globals.
func startScript(w *walker, program syntax.Node) {
	w.shared = w.Markup == nil && !program.Child("import_statement").Exists() && !program.Child("export_statement").Exists() &&
		!strings.Contains(w.Source, "require(") && !strings.Contains(w.Source, "exports")
	w.IsProgram = w.IsProgram || strings.Contains(w.Source, "process.argv")
}

func scriptScoped(kind facts.StatementKind) handler {
	return func(w *walker, n syntax.Node) {
		w.InScope(facts.BlockScope, spanOf(n), func() {
			w.bindPattern(n.Field("parameter"), facts.Binding{}, w.Bind)
			if keyword := n.Field("kind"); keyword.Exists() {
				w.bindPattern(n.Field("left"), facts.Binding{}, w.binderFor(keyword.Text() == "var"))
			}
			statement(kind)(w, n)
		})
	}
}

func (w *walker) scriptFunction(n syntax.Node) {
	if name := n.Field("name"); strings.HasSuffix(n.Kind(), "_declaration") {
		w.Hoist(facts.Binding{Name: name.Text(), Kind: privateIf(w.isPrivate(n), facts.Func), Sites: []facts.Span{spanOf(n)}})
	}
	walk := func() {
		w.functionBinding(n, func(parameter syntax.Node) { w.bindPattern(parameter, facts.Binding{}, w.Bind) })
	}
	if name := n.Field("name"); n.Kind() == "function_expression" && name.Exists() {
		// Its name is seen from inside it alone.
		w.InScope(facts.BlockScope, spanOf(n), func() {
			w.Bind(declared(name, 0))
			walk()
		})
		return
	}
	walk()
}

func (w *walker) scriptCall(n syntax.Node) {
	if module := requiredModule(n); module != "" {
		w.addImport(n, module, npmPackageOf(module))
		w.linkCall(n, module)
	}
	w.Dynamic = w.Dynamic || n.Field("function").Text() == "eval"
	w.call(n)
}
