package verify

import (
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/resolve"
	"github.com/iris/iris/analysis/internal/shape"
)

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
		var imported []string
		links := slices.DeleteFunc(slices.Clone(s.shapeOf(file).Links), func(link shape.Link) bool { return link.Lazy || len(s.Resolve(file, link.Module).Files) == 0 })
		for _, link := range links {
			imported = append(imported, s.Resolve(file, link.Module).Files[0])
		}
		s.load(imported)
		for i, other := range imported {
			if s.TakesCode(links[i].Names, other, s.shapeOf(other).Types) && resolve.UnitOf(other) != node {
				nodes = append(nodes, resolve.UnitOf(other))
			}
		}
	}
	return nodes
}

// route returns a shortest way from one node to another, with both ends, or nil.
func (s *side) route(from, to string) []string { return resolve.Route([]string{from}, to, s.edgesOf) }

func (c *comparison) checkCycles() {
	reported := map[string]bool{}
	for _, file := range c.involved {
		node := resolve.UnitOf(file)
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
			return !c.after.has(file) && resolve.UnitOf(file) != old[0] && bothWays(old[0], resolve.UnitOf(file))
		})
	}
	return len(old) > 1 && !slices.ContainsFunc(old[1:], func(node string) bool { return !bothWays(old[0], node) })
}
