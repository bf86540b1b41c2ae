// Package analysis checks source files. It knows nothing of licences, policy or MCP: it sees the
// files that its Source shows it.
package analysis

import (
	"context"
	"io/fs"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/internal/scan"
	"github.com/iris/iris/analysis/report"
)

// A Source is a tree of files, and what applies to each.
type Source interface {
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
}

// Scan analyses a file or a folder. When ctx ends first, it returns what it has, marked partial.
func (a *Analyser) Scan(ctx context.Context, request Request) (report.Scan, error) {
	if request.IsFolder {
		return a.scanner.Folder(ctx, request.Source, request.Path, request.CacheDir)
	}
	return a.scanner.File(ctx, request.Source, request.Path, request.CacheDir)
}
