package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/resolve"
	"github.com/iris/iris/analysis/internal/shape"
)

// nodeOf is what a file counts as in a cycle: itself, or in Go its package. In Rust, Java and C#,
// where modules may refer to each other freely, it is "".
func nodeOf(file string) string {
	switch path.Ext(file) {
	case ".go":
		return path.Dir(file) + "/"
	case ".rs", ".java", ".cs":
		return ""
	}
	return file
}

func (s *side) filesOf(node string) []string {
	if dir, isPackage := strings.CutSuffix(node, "/"); isPackage {
		return slices.DeleteFunc(s.FilesIn(dir, ".go"), func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	}
	return []string{node}
}

// edgesOf returns what a node loads as it is itself loaded.
func (s *side) edgesOf(node string) (nodes []string) {
	s.load(s.filesOf(node))
	for _, file := range s.filesOf(node) {
		for _, link := range s.shapeOf(file).Links {
			if files := s.Resolve(file, link.Module).Files; len(files) > 0 && !link.Lazy && s.takesCode(link, files[0]) && nodeOf(files[0]) != node {
				nodes = append(nodes, nodeOf(files[0]))
			}
		}
	}
	return nodes
}

// takesCode is false for an import of types alone, or of a Python package's modules alone.
func (s *side) takesCode(link shape.Link, from string) bool {
	return len(link.Names) == 0 || slices.ContainsFunc(link.Names, func(name string) bool {
		return !slices.Contains(s.shapeOf(from).Types, name) && (path.Base(from) != "__init__.py" || s.Resolve(from, "."+name).Status != resolve.Found)
	})
}

// route returns a shortest way from one node to another, with both ends, or nil.
func (s *side) route(from, to string) []string {
	cameFrom := map[string]string{from: ""}
	for level := []string{from}; len(level) > 0; {
		var next []string
		s.load(level)
		for _, node := range level {
			for _, reached := range s.edgesOf(node) {
				if _, seen := cameFrom[reached]; !seen {
					cameFrom[reached], next = node, append(next, reached)
				}
			}
		}
		if _, arrived := cameFrom[to]; arrived {
			var way []string
			for node := to; node != ""; node = cameFrom[node] {
				way = append(way, node)
			}
			slices.Reverse(way)
			return way
		}
		level = next
	}
	return nil
}

func (c *comparison) checkCycles() {
	reported := map[string]bool{}
	for _, file := range c.involved {
		node := nodeOf(file)
		if node == "" || !c.runs("cycles") {
			continue
		}
		known := c.before.edgesOf(node)
		for _, next := range c.after.edgesOf(node) {
			if slices.Contains(known, next) || reported[node] && reported[next] {
				continue
			}
			if cycle := c.after.route(next, node); cycle != nil && !c.wasCycle(cycle) {
				for _, member := range cycle {
					reported[member] = true
				}
				c.regress("new-cycle", file, 0, "These now import each other: %s → %s.", node, strings.Join(cycle, " → "))
			}
		}
	}
}

// wasCycle holds for one that only has new files put into it, or a file replaced.
func (c *comparison) wasCycle(cycle []string) bool {
	old := slices.DeleteFunc(slices.Clone(cycle), func(node string) bool { return !slices.ContainsFunc(c.before.filesOf(node), c.before.has) })
	bothWays := func(a, b string) bool { return c.before.route(a, b) != nil && c.before.route(b, a) != nil }
	if len(old) == 1 {
		return slices.ContainsFunc(c.involved, func(file string) bool {
			return !c.after.has(file) && nodeOf(file) != old[0] && bothWays(old[0], nodeOf(file))
		})
	}
	return len(old) > 1 && !slices.ContainsFunc(old[1:], func(node string) bool { return !bothWays(old[0], node) })
}
