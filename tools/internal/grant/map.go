package grant

import (
	"context"
	"math"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/git"
)

// Map maps the target against the whole root.
func (g *Grant) Map(ctx context.Context) (report.Map, error) {
	if _, err := g.Target(); err != nil {
		return report.Map{}, err
	}
	return g.terms.Analyser.Map(ctx, g.diskRequest(ctx))
}

// MapChanges maps what differs from HEAD in the target, which may itself have been deleted.
func (g *Grant) MapChanges(ctx context.Context) (report.Map, error) {
	target := g.terms.Target
	repository, err := g.repositoryOf(target, "changed")
	if err != nil {
		return report.Map{}, err
	}
	head := &Base{Base: git.Base{Name: "HEAD"}, grant: g, top: repository.Top}
	if head.tree, err = git.OpenTree(context.WithoutCancel(ctx), head.top, repository.Head.Commit); err != nil {
		return report.Map{}, gitUnavailable(err)
	}
	defer head.Close()
	earlier := past{Base: head, files: head.tree}
	if _, err := g.Target(); err != nil && !hasFile(earlier, target.Path) {
		return report.Map{}, err
	}
	differing, nested, err := g.differing(ctx, head.top, repository.Head.Commit, math.MaxInt32, func(string) bool { return true })
	if err != nil && ctx.Err() == nil {
		return report.Map{}, gitUnavailable(err)
	}
	for _, name := range nested {
		g.Notify(name + " is a repository of its own, so its changes are left out. Name it to map those.")
	}
	return g.terms.Analyser.MapChanges(ctx, g.diskRequest(ctx), earlier, differing)
}
