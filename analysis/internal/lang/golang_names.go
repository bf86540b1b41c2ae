package lang

import (
	"go/ast"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
)

// note records what a node says apart from control flow.
func (w *goWalker) note(n ast.Node) {
	switch n := n.(type) {
	case *ast.ImportSpec:
		w.importSpec(n)
	case *ast.ValueSpec:
		targets := make([]ast.Expr, len(n.Names))
		for i, name := range n.Names {
			targets[i] = name
		}
		w.assign(targets, n.Values, true)
	case *ast.AssignStmt:
		w.assign(n.Lhs, n.Rhs, n.Tok == token.DEFINE)
	case *ast.RangeStmt:
		w.assign([]ast.Expr{n.Key, n.Value}, nil, n.Tok == token.DEFINE)
	case *ast.KeyValueExpr:
		w.assign([]ast.Expr{n.Key}, []ast.Expr{n.Value}, false)
	case *ast.CallExpr:
		if callee := goDottedName(n.Fun); callee != "" {
			w.AddCall(w.span(n), callee)
		}
	case *ast.BasicLit:
		if span := w.span(n); n.Kind == token.STRING && span.End-span.Start >= len(`""`) {
			w.Literals = append(w.Literals, facts.Literal{Span: facts.Span{Start: span.Start + 1, End: span.End - 1}, Name: w.names[n]})
		}
	}
}

func (w *goWalker) assign(targets, values []ast.Expr, declares bool) {
	for i, target := range targets {
		if name, ok := target.(*ast.Ident); ok && declares {
			w.Bind(name.Name, "")
		}
		if len(values) == len(targets) {
			switch values[i].(type) {
			case *ast.BasicLit, *ast.FuncLit:
				w.names[values[i]] = goTargetName(target)
			}
		}
	}
}

func goTargetName(target ast.Expr) string {
	switch target := target.(type) {
	case *ast.Ident:
		return target.Name
	case *ast.SelectorExpr:
		return target.Sel.Name
	case *ast.IndexExpr:
		return goTargetName(target.Index)
	case *ast.BasicLit:
		return strings.Trim(target.Value, "\"`")
	}
	return ""
}

func goDottedName(callee ast.Expr) string {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee.Name
	case *ast.SelectorExpr:
		if first, ok := callee.X.(*ast.Ident); ok {
			return first.Name + "." + callee.Sel.Name
		}
	}
	return ""
}

func (w *goWalker) importSpec(n *ast.ImportSpec) {
	module, err := strconv.Unquote(n.Path.Value)
	if err != nil {
		return
	}
	if n.Name != nil {
		w.Bind(n.Name.Name, module)
	} else {
		w.Bind(path.Base(module), module)
	}
	imported := facts.Import{Module: module, At: w.span(n).Start}
	if host, _, _ := strings.Cut(module, "/"); strings.Contains(strings.Trim(host, "."), ".") {
		imported.Package = module
	}
	w.Imports = append(w.Imports, imported)
}

func goExports(file *ast.File) []string {
	var names []string
	add := func(declared ...*ast.Ident) {
		for _, name := range declared {
			if name.IsExported() {
				names = append(names, name.Name)
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if n.Recv == nil {
				add(n.Name)
			}
		case *ast.TypeSpec:
			add(n.Name)
		case *ast.ValueSpec:
			add(n.Names...)
		}
		return false
	})
	return names
}
