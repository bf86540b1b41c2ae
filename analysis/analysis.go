// Package analysis checks source files. It knows nothing of licences, policy or MCP: it sees the
// files that its Source shows it.
package analysis

import (
	"context"
	"io/fs"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/internal/project"
	"github.com/iris/iris/analysis/internal/scan"
	"github.com/iris/iris/analysis/report"
)

// A Source is a tree of files, and what applies to each.
type Source = interface {
	fs.FS
	// Settings returns a file's settings, and whether they ignore it. An error ends the scan.
	Settings(file, language string) (settings *report.Settings, ignored bool, err error)
	// GitIgnores reports whether a folder scan should leave out a file or a whole folder.
	GitIgnores(name string) bool
}

// ServeIfWorker must be the first call in main, and in TestMain, of any program that scans. Parsing
// happens in child processes, which are that same program started again; in those it never returns.
func ServeIfWorker() { scan.ServeIfWorker() }

// LanguageOf returns the language of a file by its name, as settings spell it, or "" if Iris does not read it.
func LanguageOf(file string) string {
	language, _ := lang.Of(file)
	return language.Name
}

// IsVendored reports whether a folder scan leaves out a folder of this name as other people's code.
func IsVendored(folder string) bool { return scan.IsVendored(folder) }

// An Analyser keeps worker processes warm between scans. It is safe for concurrent use.
type Analyser struct{ scanner *scan.Scanner }

// New returns an Analyser, which must be closed.
func New() *Analyser { return &Analyser{scanner: scan.NewScanner()} }

// Close stops the worker processes.
func (a *Analyser) Close() { a.scanner.Close() }

// A Request says what to scan.
type Request struct {
	Source Source
	// Path names a file, or a folder if IsFolder is set.
	Path     string
	IsFolder bool
	// CacheDir keeps summaries between scans. With "" none are kept or used.
	CacheDir string
	// Name tells this scan from others, so that its work stays cached until it has been finished.
	Name string
	// Outlines keeps each file's imports, exports and functions in the result.
	Outlines bool
	// SecretsEverywhere searches the files that look generated or minified too, since any file can be made to.
	SecretsEverywhere bool
	// Unchanged, if set, says which files to leave out. It is called from several goroutines.
	Unchanged func(file string) bool
	// Progress, if set, is called as each file is done.
	Progress func(done, total int)
	// Keep, if not nil, is given what a later verification needs of each file.
	Keep Snapshot
}

// Scan analyses a file or a folder. When ctx ends first, it returns what it has, marked partial.
func (a *Analyser) Scan(ctx context.Context, r Request) (report.Scan, error) {
	return a.scanner.Scan(ctx, scan.Request(r))
}

// Gate judges files by their gate keys, and returns the findings behind the rules that fail. General
// is the settings of the scanned path. With an earlier scan, only what has got worse since counts.
func Gate(files []report.File, general *report.Settings, earlier *report.Scan) ([]report.GateRule, []report.Finding) {
	return project.Gate(files, general, earlier)
}
