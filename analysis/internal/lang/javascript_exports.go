package lang

import (
	"cmp"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

func (w *walker) addExports(program syntax.Node) {
	w.Offer = w.scriptOffer(program)
	for statement := range program.Children() {
		if declared := statement.Field("declaration"); declared.Kind() == "interface_declaration" || declared.Kind() == "type_alias_declaration" {
			w.TypeExports = append(w.TypeExports, declared.Field("name").Text())
		}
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

func (w *walker) addExportedNames(n syntax.Node) {
	add := func(b facts.Binding) { w.Exports = append(w.Exports, b.Name) }
	for child := range n.Children() {
		switch {
		case child.Field("alias").Exists():
			add(declared(child.Field("alias"), 0))
		case child.Field("name").Exists():
			w.bindPattern(child.Field("name"), facts.Binding{}, add)
		case child.Kind() == "namespace_export":
			w.Exports = append(w.Exports, child.First().Text())
		default:
			w.addExportedNames(child)
		}
	}
}

func (w *walker) addCommonJSExport(assignment syntax.Node) {
	target := strings.TrimPrefix(assignment.Field("left").Text(), "module.")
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
