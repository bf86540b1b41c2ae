package grant

import (
	"context"
	"fmt"
	"time"

	"github.com/iris/iris/analysis"
	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/git"
	"github.com/iris/iris/internal/workspace"
)

const mostForIgnoreRules = 10 * time.Second

// Scan analyses the target, for the given time or, if that is zero, for the caller's default.
func (g *Grant) Scan(ctx context.Context, limit time.Duration) (report.Scan, error) {
	target, err := g.Target()
	if err != nil {
		return report.Scan{}, err
	}
	if limit == 0 {
		limit = g.terms.MaxScan
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	files := &source{Grant: g, ctx: ctx, gitPatience: min(limit/2, mostForIgnoreRules), ignored: map[string]map[string]bool{}}
	request := analysis.Request{Source: files, Path: target.Path, IsFolder: target.IsFolder()}
	if g.terms.Decided.Cache {
		request.CacheDir = g.terms.CacheDir
	}
	return g.terms.Analyser.Scan(ctx, request)
}

// A source is the Grant as one scan sees it.
type source struct {
	*Grant
	ctx context.Context
	// gitPatience leaves the scan time to work when git hangs, as it does on a FIFO called .gitignore.
	gitPatience time.Duration
	// ignored holds each repository's ignored paths, by its top.
	ignored map[string]map[string]bool
}

// GitIgnores implements analysis.Source. Git lists a wholly ignored folder and not what is in it,
// so a scan that starts inside one leaves nothing out.
func (s *source) GitIgnores(name string) bool {
	repository := s.folderOf(name, false).Repository
	if repository == nil {
		return false
	}
	if s.ignored[repository.Top] == nil {
		ctx, cancel := context.WithTimeout(s.ctx, s.gitPatience)
		defer cancel()
		var err error
		if s.ignored[repository.Top], err = git.Ignored(ctx, repository.Top); err != nil {
			s.Notify(fmt.Sprintf("Git could not list the ignored files of %s, so they were not left out: %v.", repository.Top, err))
		}
	}
	fromTop, _ := workspace.Within(repository.Top, s.absolute(name))
	return s.ignored[repository.Top][fromTop]
}
