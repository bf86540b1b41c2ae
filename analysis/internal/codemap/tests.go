package codemap

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	testName = regexp.MustCompile(`[.-](?:test|spec)\.\w+$|_(?:spec|test)\.rb$|(?:^|/)test_[^/]*\.py$|_test\.py$`)
	// Such a file is a test if it takes tests from another: a subclass, or the root of a Rust test crate.
	heirName = regexp.MustCompile(`Tests?\.(?:java|cs)$|(?:^|/)tests/(?:[^/]+|[^/]+/main)\.rs$`)
)

// isTest holds for a file that a test runner would be given, and not for its helpers.
func (n *node) isTest() bool {
	switch {
	case !n.isSource || n.shape.IsAbstract:
		return false
	case n.shape.HasOwnTests || testName.MatchString(n.path) && path.Ext(n.path) != ".go":
		return true
	}
	return heirName.MatchString(n.path) && slices.ContainsFunc(n.out, func(e *edge) bool {
		return e.to.shape.HasOwnTests && (path.Ext(n.path) != ".rs" || len(e.names) == 0 && strings.HasPrefix(e.to.path, strings.TrimPrefix(path.Dir(n.path)+"/", "./")))
	})
}

// linkImplied gives a Go test its package, a Python file the __init__.py files above it, and a Python
// test the conftest.py files.
func (g *graph) linkImplied(n *node, deleted []string) {
	var files []string
	if isGoTest(n.path) {
		files = slices.Concat(g.resolver.FilesIn(path.Dir(n.path), ".go"), slices.DeleteFunc(slices.Clone(deleted), func(name string) bool { return !samePackage(name, n.path) }))
	}
	loadedFirst := []string{"__init__.py"}
	if n.isTest() {
		loadedFirst = append(loadedFirst, "conftest.py")
	}
	for dir := n.path; path.Ext(n.path) == ".py" && dir != "."; {
		dir = path.Dir(dir)
		for _, base := range loadedFirst {
			if name := path.Join(dir, base); g.nodes[name] != nil || slices.Contains(deleted, name) {
				files = append(files, name)
			}
		}
	}
	for _, file := range files {
		if other := g.node(file); !isGoTest(file) || !other.isTest() || other.shape.HasHelpers {
			g.connect(n, file, edge{implied: true})
		}
	}
}

func isGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

func samePackage(a, b string) bool {
	return path.Ext(a) == ".go" && path.Ext(b) == ".go" && path.Dir(a) == path.Dir(b)
}
