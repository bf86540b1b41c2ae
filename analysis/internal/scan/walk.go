package scan

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/report"
)

// A candidate is a file that the walk found no reason to leave out.
type candidate struct {
	path     string
	settings *report.Settings
	// named says that the caller asked for this very file, so it is analysed whatever it looks like.
	named bool
	// isText says that it is in no language, and is searched for secrets alone.
	isText bool
	// room, if set, is where its bytes and its cache entry are read to. Both are then valid until the next file's turn.
	room *room
}

type room struct{ source, entry bytes.Buffer }

// A walk sorts the files below a folder into candidates, skipped and excluded, without reading any.
type walk struct {
	ctx        context.Context
	files      Source
	candidates []candidate
	skipped    []report.Skipped
	excluded   report.Excluded
	// onlyNames makes it list the source files, and neither read settings nor count what it leaves out.
	onlyNames bool
}

func (w *walk) folder(dir string) error {
	entries, err := fs.ReadDir(w.files, dir)
	if err != nil {
		w.skipped = append(w.skipped, unreadable(dir, err))
		return nil
	}
	for _, entry := range entries {
		if w.ctx.Err() != nil {
			return nil
		}
		if err := w.entry(path.Join(dir, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) entry(name string, entry fs.DirEntry) error {
	_, supported := lang.Of(name)
	if counter := w.exclusion(name, entry); counter != nil {
		*counter += w.count(name, entry)
		return nil
	}
	switch {
	case entry.IsDir():
		return w.folder(name)
	case entry.Type()&fs.ModeSymlink != 0:
		if _, err := fs.Stat(w.files, name); err != nil && supported {
			w.skipped = append(w.skipped, unreadable(name, err))
		} else {
			w.excluded.Links++
		}
	case !supported && !mayBeText(entry):
		w.excluded.Unsupported++
	default:
		return w.consider(candidate{path: name})
	}
	return nil
}

func (w *walk) named(file string) error { return w.consider(candidate{path: file, named: true}) }

func (w *walk) consider(c candidate) error {
	language, supported := lang.Of(c.path)
	if w.onlyNames {
		w.candidates = append(w.candidates, candidate{path: c.path, isText: !supported})
		return nil
	}
	settings, ignored, err := w.files.Settings(c.path, language.Name)
	switch {
	case err != nil:
	case ignored:
		w.excluded.IgnoredByConfig++
	default:
		c.settings, c.isText = settings, !supported
		w.candidates = append(w.candidates, c)
	}
	return err
}

// exclusion returns the count that an entry belongs to by its name, or nil.
func (w *walk) exclusion(name string, entry fs.DirEntry) *int {
	switch base := entry.Name(); {
	case w.files.GitIgnores(name):
		return &w.excluded.GitIgnored
	case entry.IsDir() && (IsVendored(base) || w.isVirtualEnvironment(name)):
		return &w.excluded.Vendored
	case entry.IsDir() && slices.Contains(generatedFolders, base), !entry.IsDir() && hasGeneratedName(base):
		return &w.excluded.Generated
	case !entry.IsDir() && hasMinifiedName(base):
		return &w.excluded.Minified
	}
	return nil
}

// isVirtualEnvironment looks inside, because Python's own library has a folder called venv.
func (w *walk) isVirtualEnvironment(dir string) bool {
	if base := path.Base(dir); base != "venv" && base != "env" {
		return false
	}
	_, err := fs.Stat(w.files, path.Join(dir, "pyvenv.cfg"))
	return err == nil
}

// count returns how many files an entry stands for.
func (w *walk) count(name string, entry fs.DirEntry) int {
	if !entry.IsDir() || w.onlyNames {
		return 1
	}
	total := 0
	entries, _ := fs.ReadDir(w.files, name) // what cannot be listed is left out all the same
	for _, inner := range entries {
		if w.ctx.Err() == nil {
			total += w.count(path.Join(name, inner.Name()), inner)
		}
	}
	return total
}

func unreadable(name string, err error) report.Skipped {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return report.Skipped{Path: name, Code: report.SkipUnreadable, Reason: err.Error()}
}
