// Package scan finds source files and has them analysed, by worker processes or from the cache.
package scan

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/report"
)

// Source is analysis.Source, which documents it.
type Source interface {
	fs.FS
	Settings(file, language string) (settings *report.Settings, ignored bool, err error)
	GitIgnores(name string) bool
}

// A Scanner owns the worker processes.
type Scanner struct {
	workers *pool
	// running counts the files in hand, which may outlive the scan that started them.
	running sync.WaitGroup
}

// NewScanner starts no process until one is needed.
func NewScanner() *Scanner { return &Scanner{workers: newPool()} }

// Close waits for the files in hand, and stops the workers.
func (s *Scanner) Close() {
	s.running.Wait()
	s.workers.stopIdle()
}

// File analyses one source file.
func (s *Scanner) File(ctx context.Context, files Source, name, cacheDir string) (report.Scan, error) {
	language, supported := lang.Of(name)
	if !supported {
		return report.Scan{Excluded: report.Excluded{Unsupported: 1}}, nil
	}
	settings, ignored, err := files.Settings(name, language.Name)
	if err != nil || ignored {
		return report.Scan{Excluded: report.Excluded{IgnoredByConfig: 1}}, err
	}
	return s.analyse(ctx, &walk{files: files, candidates: []candidate{{path: name, settings: settings, named: true}}}, cache(cacheDir)), nil
}

// Folder analyses the source files below a folder.
func (s *Scanner) Folder(ctx context.Context, files Source, dir, cacheDir string) (report.Scan, error) {
	w := &walk{ctx: ctx, files: files}
	if err := w.folder(dir); err != nil {
		return report.Scan{}, err
	}
	cutShort := ctx.Err() != nil
	result := s.analyse(ctx, w, cache(cacheDir))
	result.Partial = result.Partial || cutShort
	return result, nil
}

// analyse returns as soon as ctx ends. The files then in hand are finished into the cache.
func (s *Scanner) analyse(ctx context.Context, w *walk, c cache) report.Scan {
	each := newFileScan(w.files, s.workers, c, w.candidates)
	outcomes := make(chan outcome, len(w.candidates))
	var next atomic.Int64
	// Twice the workers, so that the next file is read while one is parsed.
	for range min(2*cap(s.workers.slots), len(w.candidates)) {
		s.running.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(w.candidates)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				outcomes <- each.run(ctx, w.candidates[i])
			}
		})
	}
	result := report.Scan{Skipped: w.skipped, Excluded: w.excluded}
	for pending := len(w.candidates); pending > 0 && !result.Partial; pending-- {
		select {
		case o := <-outcomes:
			o.addTo(&result)
		case <-ctx.Done():
			result.Partial = true
		}
	}
	slices.SortFunc(result.Files, func(a, b report.File) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(result.Skipped, func(a, b report.Skipped) int { return cmp.Compare(a.Path, b.Path) })
	return result
}

func (o outcome) addTo(result *report.Scan) {
	switch {
	case o.file != nil:
		result.Files = append(result.Files, *o.file)
		if o.cached {
			result.Cached++
		}
	case o.skipped != nil:
		result.Skipped = append(result.Skipped, *o.skipped)
	case o.generated:
		result.Excluded.Generated++
	case o.minified:
		result.Excluded.Minified++
	default:
		result.Partial = true
	}
}
