package analysis

import (
	"context"
	"maps"
	"time"

	"github.com/iris/iris/analysis/internal/fix"
	"github.com/iris/iris/analysis/internal/refactor"
	"github.com/iris/iris/analysis/internal/scan"
	"github.com/iris/iris/analysis/internal/verify"
	"github.com/iris/iris/analysis/report"
)

// A Selection narrows the safe fixes to make. The zero Selection takes all.
type Selection struct {
	// Rule is the id of a rule or of a fix.
	Rule       string
	FindingIDs []string
	// MostBytes bounds a file's diff with its list of fixes, unless it is zero. The later fixes are left out.
	MostBytes int
}

// FixCandidates scans, and also returns the files in which a safe fix may be made or refused.
func (a *Analyser) FixCandidates(ctx context.Context, r Request) (report.Scan, []string, error) {
	return a.scanner.FixCandidates(ctx, scan.Request(r))
}

// Fix works out the safe fixes of one file. It writes nothing.
func (a *Analyser) Fix(ctx context.Context, r Request, selection Selection) (report.FileFix, error) {
	return a.scanner.Fix(ctx, scan.Request(r), fix.Selection(selection))
}

// IsAboutSize holds for the rules of size and complexity, whose findings call for a plan.
func IsAboutSize(rule string) bool { return refactor.IsAboutSize(rule) }

// Plan scans, and gives the proved fixes, the ranked suggestions and the coverage, each whole.
func (a *Analyser) Plan(ctx context.Context, r Request) (report.Scan, report.Plan, error) {
	return a.scanner.Plan(ctx, scan.Request(r))
}

// A Snapshot holds, by path, what a verification needs to know of a file's earlier state: names, counts
// and hashes. Its values are opaque, and can be stored with encoding/gob.
type Snapshot = scan.Snapshot

// Keep adds some files of the request's Source to its Keep, whatever would leave them out of a scan.
func (a *Analyser) Keep(ctx context.Context, r Request, files []string) error {
	records, err := a.scanner.Records(ctx, scan.Request(r), files)
	maps.Copy(r.Keep, records)
	return err
}

// A Past is the state that a tree is compared with.
type Past struct {
	// Files is the tree as it was, except for those in Kept.
	Files Source
	Kept  Snapshot
	// Touched are the files that may differ from Files. Unkept are those that changed, and whose earlier
	// state is not known.
	Touched, Unkept []string
	// Since is when the Past was, or zero if it is a commit.
	Since time.Time
	// Current gives the settings as they are now. The request's Source gives those of the Past.
	Current func(file, language string) (settings *report.Settings, ignored bool, err error)
}

// Verify judges what was done to a file, with its helpers and importers, or to a folder.
func (a *Analyser) Verify(ctx context.Context, r Request, past Past) (report.Verification, error) {
	return verify.Run(ctx, a.scanner, scan.Request(r), verify.Past(past))
}
