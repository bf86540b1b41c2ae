package lang

import (
	"cmp"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var nodeBuiltins = wordSet(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process
	punycode querystring readline repl stream string_decoder timers tls trace_events tty url util v8 vm wasi
	worker_threads zlib`)

func (w *scriptWalker) declaration(n syntax.Node) {
	bind := w.Bind
	if n.Parent().Kind() == "variable_declaration" {
		bind = w.Hoist
	}
	// An ambient declaration describes a global, and makes no new one.
	if n.Parent().Parent().Kind() != "ambient_declaration" {
		w.bindPattern(n.Field("name"), strings.TrimPrefix(requiredModule(n.Field("value")), "node:"), bind)
	}
	w.children(n)
}

// bindPattern binds each name in a pattern that takes apart the given import, or a value of the file's own.
func (w *scriptWalker) bindPattern(n syntax.Node, imports string, bind func(name, imports string)) {
	member := func(key string) string {
		if imports == "" {
			return ""
		}
		return imports + "." + key
	}
	switch n.Kind() {
	case "identifier", "type_identifier":
		bind(n.Text(), imports)
	case "shorthand_property_identifier_pattern":
		bind(n.Text(), member(n.Text()))
	case "pair_pattern":
		w.bindPattern(n.Field("value"), member(n.Field("key").Text()), bind)
	case "assignment_pattern", "object_assignment_pattern":
		w.bindPattern(n.Field("left"), imports, bind)
	case "required_parameter", "optional_parameter":
		w.bindPattern(n.Field("pattern"), "", bind)
	case "array_pattern", "rest_pattern":
		imports = ""
		fallthrough
	case "object_pattern":
		for child := range n.Children() {
			w.bindPattern(child, imports, bind)
		}
	}
}

// requiredModule returns the module of require("m") or import("m"), or "".
func requiredModule(call syntax.Node) string {
	callee, argument := call.Field("function"), call.Field("arguments").First()
	if argument.Kind() != "string" || callee.Kind() != "import" && (callee.Kind() != "identifier" || callee.Text() != "require") {
		return ""
	}
	return strings.Trim(argument.Text(), `"'`)
}

func (w *scriptWalker) moduleStatement(n syntax.Node) {
	source := n.Field("source")
	if required := n.Child("import_require_clause"); required.Exists() {
		source = required.Field("source")
	}
	if module := strings.Trim(source.Text(), `"'`); module != "" {
		w.addImport(module, n)
		if n.Kind() == "import_statement" {
			w.bindImports(n, strings.TrimPrefix(module, "node:"))
		}
	}
	w.children(n)
}

func (w *scriptWalker) bindImports(n syntax.Node, module string) {
	for child := range n.Children() {
		switch child.Kind() {
		case "identifier":
			w.Bind(child.Text(), module)
		case "import_specifier":
			local := child.Field("alias")
			if !local.Exists() {
				local = child.Field("name")
			}
			w.Bind(local.Text(), module+"."+child.Field("name").Text())
		case "import_clause", "named_imports", "namespace_import", "import_require_clause":
			w.bindImports(child, module)
		}
	}
}

func (w *scriptWalker) addImport(module string, n syntax.Node) {
	w.Imports = append(w.Imports, facts.Import{Module: module, At: n.Start(), Package: npmPackageOf(module)})
}

func npmPackageOf(module string) string {
	first, rest, _ := strings.Cut(module, "/")
	switch {
	// Paths, the usual aliases for a project's own folders, and schemes such as node: and bun:.
	case first == "" || first == "@" || strings.ContainsAny(first[:1], ".~#$") || strings.Contains(first, ":") || nodeBuiltins[first]:
		return ""
	case first[0] == '@':
		name, _, _ := strings.Cut(rest, "/")
		return first + "/" + name
	}
	return first
}

func (w *scriptWalker) addExports(program syntax.Node) {
	for statement := range program.Children() {
		switch assignment := statement.First(); {
		case statement.Kind() != "export_statement":
			if assignment.Kind() == "assignment_expression" {
				w.addCommonJSExport(assignment)
			}
		case statement.Child("default").Exists() || statement.Child("=").Exists():
			w.Exports = append(w.Exports, "default")
		case statement.Child("*").Exists():
			w.Exports = append(w.Exports, "*")
		default:
			w.addExportedNames(statement)
		}
	}
}

func (w *scriptWalker) addExportedNames(n syntax.Node) {
	add := func(name, _ string) { w.Exports = append(w.Exports, name) }
	for child := range n.Children() {
		switch {
		case child.Field("alias").Exists():
			add(child.Field("alias").Text(), "")
		case child.Field("name").Exists():
			w.bindPattern(child.Field("name"), "", add)
		case child.Kind() == "namespace_export":
			add(child.First().Text(), "")
		default:
			w.addExportedNames(child)
		}
	}
}

func (w *scriptWalker) addCommonJSExport(assignment syntax.Node) {
	target := strings.TrimPrefix(dottedName(assignment.Field("left"), "member_expression", "property"), "module.")
	value := assignment.Field("right")
	switch name, isMember := strings.CutPrefix(target, "exports."); {
	case isMember:
		w.Exports = append(w.Exports, name)
	case target != "exports":
	case value.Kind() != "object":
		w.Exports = append(w.Exports, "default")
	default:
		for member := range value.Children() {
			if member.Kind() == "shorthand_property_identifier" {
				w.Exports = append(w.Exports, member.Text())
			} else if name := cmp.Or(member.Field("key").Text(), member.Field("name").Text()); name != "" {
				w.Exports = append(w.Exports, strings.Trim(name, `"'`))
			}
		}
	}
}
