package analysis

import (
	"context"

	"github.com/iris/iris/analysis/internal/codemap"
	"github.com/iris/iris/analysis/internal/scan"
	"github.com/iris/iris/analysis/report"
)

// Map says what a file or a folder holds, and what in the whole Source depends on it. Its lists are whole.
func (a *Analyser) Map(ctx context.Context, r Request) (report.Map, error) {
	return codemap.Of(ctx, a.scanner, scan.Request(r))
}

// MapChanges is Map for those of the request's files that differ from an earlier tree.
func (a *Analyser) MapChanges(ctx context.Context, r Request, earlier Source, differing []string) (report.Map, error) {
	return codemap.OfChanges(ctx, a.scanner, scan.Request(r), earlier, differing)
}
