package lang

import (
	"strings"

	"github.com/iris/iris/analysis/internal/syntax"
)

// findNamespaces serves Java and C#.
func (w *walker) findNamespaces(unit syntax.Node) { w.addNamespace(unit, "") }

func (w *walker) addNamespace(parent syntax.Node, namespace string) {
	in := func(name string) string { return strings.TrimPrefix(namespace+"."+name, ".") }
	for n := range parent.Children() {
		switch kind := n.Kind(); {
		case kind == "package_declaration":
			namespace = n.Last().Text()
		case kind == "file_scoped_namespace_declaration":
			namespace = in(n.Field("name").Text())
			w.openOutward(namespace)
		case kind == "namespace_declaration":
			w.openOutward(in(n.Field("name").Text()))
			w.addNamespace(n.Field("body"), in(n.Field("name").Text()))
		case kind == "using_directive" && n.Child("global").Exists():
			w.OpensForAll = append(w.OpensForAll, n.Last().Text())
		case kind == "using_directive":
			w.Opens = append(w.Opens, n.Last().Text())
		case kind == "import_declaration" && n.Child("asterisk").Exists():
			w.Opens = append(w.Opens, n.First().Text())
		case strings.HasSuffix(kind, "_declaration") && n.Field("name").Exists():
			w.Declares = append(w.Declares, in(n.Field("name").Text()))
		}
	}
	w.Opens = append(w.Opens, namespace)
}

// openOutward opens a namespace and those around it, as C# does.
func (w *walker) openOutward(namespace string) {
	for ; namespace != ""; namespace = namespace[:max(strings.LastIndexByte(namespace, '.'), 0)] {
		w.Opens = append(w.Opens, namespace)
	}
	w.Opens = append(w.Opens, "")
}
