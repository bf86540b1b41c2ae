package lang

import (
	"regexp"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var python = Language{"python", dialect{
	grammars: []func() *syntax.Grammar{syntax.Python},
	gaps: []gap{
		// A template string has the grammar of an f-string.
		newGap(`(?i)(?:^|[^\w"'\\%])r?(t)r?["']`, "f"),
		// Defaults for type parameters.
		newGap(`(?m)^\s*(?:async +)?(?:def|class|type) +\w+\[[^=\n(]*?`+strings.Repeat(`(?:( *= *[\w.*| ]+(?:\[[^\[\]\n]*\])?)[^=\n(\]]*)?`, 3)+`\]`, "", "", ""),
	},
	vocabulary: &facts.Vocabulary{
		Prints:     facts.NamesOf("print builtins.print pprint.pprint pprint.pp"),
		Loaders:    facts.NamesOf("__import__ importlib.import_module"),
		Evals:      facts.NamesOf("eval exec builtins.eval builtins.exec"),
		WeakHashes: facts.NamesOf("hashlib.md5 hashlib.sha1"),
		Hashes:     facts.NamesOf("hashlib.new"),
		Random:     facts.NamesOf("random.random random.randint random.randrange random.choice random.choices random.sample random.getrandbits random.randbytes"),
		Patterns:   facts.NamesOf("re.compile re.match re.search re.fullmatch re.sub re.findall re.finditer re.split"),
		Redirects:  facts.NamesOf(".redirect .HttpResponseRedirect .RedirectResponse"),
		TrustsAll:  facts.NamesOf("ssl._create_unverified_context verify=False verify_ssl=False verify_certs=False verify_mode=CERT_NONE cert_reqs=CERT_NONE"),
		Commands:   facts.NamesOf("argparse optparse click typer fire docopt"),

		NamesInStrings: true, BlocksNeedStatement: true, FileNamesAreOffered: true,
	},
	load: pythonLoad, isPublic: isPublicInPython,
	branches: facts.NamesOf("if_statement elif_clause else_clause try_statement except_clause except_group_clause finally_clause with_statement block"),
	finish: func(w *walker, module syntax.Node) {
		w.Offer = w.pythonOffer()
		w.Exports, w.IsProgram = pythonExports(module), w.IsProgram || strings.Contains(w.Source, "sys.argv")
	},
	handlers: handlersOf(map[string]handler{
		"comment":                                (*walker).comment,
		"string":                                 (*walker).text,
		"integer float":                          (*walker).number,
		"binary_operator boolean_operator":       (*walker).operation,
		"call":                                   (*walker).pythonCall,
		"function_definition lambda":             (*walker).pythonFunction,
		"import_statement import_from_statement": (*walker).pythonImport,
		"pair":                                   (*walker).assignment,
		"keyword_argument":                       (*walker).pythonKeyword,
		"augmented_assignment":                   (*walker).reassignment,
		"assignment": func(w *walker, n syntax.Node) {
			w.declare(n, !w.AtTop() && n.Field("right").Exists() && !hasNoqa(w.LineText(n.Start())), w.Bind)
		},
		"named_expression as_pattern_target": bindingFirst((*walker).children),
		"global_statement nonlocal_statement": func(w *walker, n syntax.Node) {
			for name := range n.Children() {
				w.Bind(facts.Binding{Name: name.Text()})
				w.Reassign(name.Text())
			}
		},
		"class_definition": bindingFirst(func(w *walker, n syntax.Node) { w.InScope(facts.ClassScope, spanOf(n), func() { w.children(n) }) }),

		"if_statement elif_clause":          entryPoint("__main__"),
		"for_statement":                     bindingFirst(statement(facts.Loop)),
		"while_statement":                   statement(facts.Loop),
		"for_in_clause":                     bindingFirst(statement(facts.Choice)),
		"conditional_expression if_clause":  statement(facts.Choice),
		"match_statement":                   statement(facts.Switch),
		"case_clause":                       (*walker).caseUnlessDefault,
		"try_statement":                     statement(facts.Try),
		"except_clause except_group_clause": statement(facts.Catch),
	}),
}.parse}

// bindingFirst declares the names in a node's first child, and then goes on as next does.
func bindingFirst(next handler) handler {
	return func(w *walker, n syntax.Node) {
		w.bindNames(n.First())
		next(w, n)
	}
}

func (w *walker) pythonFunction(n syntax.Node) {
	if name := n.Field("name").Text(); name != "" {
		// A decorator may register it, and a module's public function is for others.
		kind := facts.Func
		if w.AtTop() {
			kind = privateIf(strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__"), facts.PackageFunc)
		}
		w.Bind(facts.Binding{Name: name, Kind: privateIf(n.Parent().Kind() != "decorated_definition", kind), Sites: []facts.Span{spanOf(n)}})
	}
	w.function(n)
}

var readsNames = facts.NamesOf("locals globals eval exec")

func (w *walker) pythonCall(n syntax.Node) {
	callee := n.Field("function")
	if name := callee.Text(); name == "breakpoint" || name == "pdb.set_trace" {
		w.Breakpoints = append(w.Breakpoints, n.Start())
	}
	if callee.Kind() == "identifier" {
		w.Dynamic = w.Dynamic || readsNames[callee.Text()] || callee.Text() == "vars" && !n.Field("arguments").First().Exists()
	} else if callee.Field("attribute").Text() == "format" {
		w.addFormat(n, callee.Field("object"), n.Field("arguments"))
	}
	w.call(n)
}

var httpCall = regexp.MustCompile(`^(?:get|post|put|patch|delete|head|options|request|send|stream|client|resource)$|(?:Client|Session|Transport)$`)

// pythonKeyword passes over verify= on anything but an HTTP call, since many things can be verified.
func (w *walker) pythonKeyword(n syntax.Node) {
	if n.Field("name").Text() == "verify" && !httpCall.MatchString(facts.LastWord(n.Parent().Parent().Field("function").Text())) {
		w.children(n)
	} else {
		w.assignment(n)
	}
}
