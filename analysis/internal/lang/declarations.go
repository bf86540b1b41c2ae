package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

var (
	// holderKinds declare nothing themselves, and hold declarations.
	holderKinds = facts.NamesOf(`ambient_declaration expression_statement namespace_declaration file_scoped_namespace_declaration declaration_list
		body_statement enum_body_declarations`)
	signatureKinds = facts.NamesOf("function_signature method_signature abstract_method_signature function_signature_item")
	namedValues    = facts.NamesOf("static_item const_item property_declaration public_field_definition")
)

// A declarer lists what a tree declares outside its functions.
type declarer struct {
	*walker
	found []facts.Declaration
}

func (w *walker) declarations(root syntax.Node) []facts.Declaration {
	d := &declarer{walker: w}
	d.list(root, "")
	return d.found
}

func (d *declarer) list(parent syntax.Node, owner string) {
	for n := range parent.Children() {
		span := facts.Span{Start: n.Start() - len(attributesOf(d.walker, n)), End: n.End()}
		d.add(cmp.Or(n.Field("definition"), n), facts.Declaration{Span: span, Owner: owner})
	}
}

func (d *declarer) add(n syntax.Node, like facts.Declaration) {
	switch kind := n.Kind(); {
	case holderKinds[kind]:
		d.list(n, like.Owner)
	case n.Role() == "name":
	case kind == "export_statement":
		d.addExport(n, like)
	case kind == "assignment_expression":
		if target := strings.TrimPrefix(n.Field("left").Text(), "module."); target == "exports" && n.Field("right").Kind() != "object" {
			d.addNamed("default", n.Field("right"), like)
		} else if name, isMember := strings.CutPrefix(target, "exports."); isMember {
			d.addNamed(name, n.Field("right"), like)
		}
	case valueKinds[kind] && !namedValues[kind]:
		d.addValues(n, like)
	case kind == "impl_item":
		name, _, _ := strings.Cut(n.Field("type").Text(), "<")
		d.addNamed(name, n, like)
	case n.Field("name").Exists() && !strings.Contains(kind, "import") && kind != "using_directive":
		d.addNamed(n.Field("name").Text(), n, like)
	}
}

func (d *declarer) addExport(n syntax.Node, like facts.Declaration) {
	if n.Child("default").Exists() || n.Child("=").Exists() {
		value := cmp.Or(n.Field("declaration"), n.Field("value"), n.Last())
		like.ExportedAs = "default"
		d.addNamed(cmp.Or(value.Field("name").Text(), "default"), value, like)
		return
	}
	if declaration := n.Field("declaration"); declaration.Exists() {
		d.add(declaration, like)
	}
	like.Kind, like.From = "re-export", n.Field("source").Text()
	for item := range n.Child("export_clause").Children() {
		if like.Span, like.Name = spanOf(item), cmp.Or(item.Field("alias"), item.Field("name")).Text(); like.Name != "" {
			d.found = append(d.found, like)
		}
	}
}

func (d *declarer) addValues(n syntax.Node, like facts.Declaration) {
	declarators := declaratorsOf(n)
	for _, declarator := range declarators {
		if len(declarators) > 1 {
			like.Span = spanOf(declarator)
		}
		if target, value := sidesOf(declarator); target.Kind() == "constant" {
			d.addNamed(target.Text(), value, like)
		} else if requiredModule(value) == "" {
			d.bindPattern(target, facts.Binding{}, func(b facts.Binding) { d.addNamed(b.Name, value, like) })
		}
	}
}

func declaratorsOf(n syntax.Node) []syntax.Node {
	if assignmentKinds[n.Kind()] {
		return []syntax.Node{n}
	}
	return slices.DeleteFunc(slices.Collect(cmp.Or(n.Child("variable_declaration"), n).Children()),
		func(child syntax.Node) bool { return child.Kind() != "variable_declarator" })
}

func (d *declarer) addNamed(name string, value syntax.Node, like facts.Declaration) {
	at, body := len(d.found), value.Field("body")
	like.Name, like.Kind = name, "value"
	d.found = append(d.found, like)
	switch kind := value.Kind(); {
	case functionKinds[kind] || signatureKinds[kind]:
		if like.Kind = "function"; like.Owner != "" {
			like.Kind = "method"
		}
		if body.Exists() {
			like.Bodies = []facts.Span{spanOf(body)}
		}
	case typeKinds[kind]:
		like.Kind = "type"
	case classKinds[kind] || kind == "internal_module":
		like.Kind = "class"
		d.list(body, strings.TrimPrefix(like.Owner+"."+name, "."))
		for _, member := range d.found[at+1:] {
			like.Bodies = append(like.Bodies, member.Bodies...)
		}
	}
	d.found[at] = like
}
