package grant

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/iris/iris/analysis"
	"github.com/iris/iris/internal/workspace"
)

// A standing is what a folder, with those above it, comes to under the decision.
type standing struct {
	withheld bool
	// broken is set when settings or a policy that apply cannot be read. They might hold a restriction.
	broken  *Refusal
	notices []string
}

// bars returns why a path, with no links in it, may not be opened, or nil.
func (g *Grant) bars(name string, isFolder bool) error {
	if g.withholds(name, isFolder) {
		return fs.ErrNotExist
	}
	if broken := g.standingOf(g.folderOf(name, isFolder)).broken; broken != nil && !isFolder {
		return broken
	}
	return nil
}

func (g *Grant) withholds(name string, isFolder bool) bool {
	return g.withholdsName(name) || g.standingOf(g.folderOf(name, isFolder)).withheld
}

func (g *Grant) folderOf(name string, isFolder bool) *workspace.Folder {
	if !isFolder {
		name = path.Dir(name)
	}
	return g.terms.View.Folder(g.absolute(name))
}

func (g *Grant) withholdsName(name string) bool {
	return name != "." && g.terms.View.IsInternal(g.absolute(name)) || matchesAny(g.terms.Decided.Withhold.Paths, name)
}

// matchesAny ignores letter case, as some file systems do.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := doublestar.Match(strings.ToLower(pattern), strings.ToLower(name))
		return matched || err != nil
	})
}

func (g *Grant) standingOf(folder *workspace.Folder) standing {
	g.mu.Lock()
	s, known := g.standing[folder]
	g.mu.Unlock()
	if known {
		return s
	}
	if folder.Parent != nil {
		s = g.standingOf(folder.Parent)
	}
	if !s.withheld {
		s = g.judge(folder, s)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.standing[folder] = s
	return s
}

// judge applies the decision's description of what is withheld to one more folder.
func (g *Grant) judge(folder *workspace.Folder, s standing) standing {
	withhold, review := g.terms.Decided.Withhold, g.terms.View.Review(folder)
	name, inRoot := workspace.Within(g.terms.View.Root, folder.Path)
	s.withheld = inRoot && name != "." && g.withholdsName(name) ||
		withhold.Unverifiable && (review.Git != nil || review.CommittedConfig != nil) ||
		slices.ContainsFunc(folder.Marks(), func(mark workspace.Mark) bool {
			return mark.HandoffOff && withhold.HandoffOff || mark.ProjectID != "" && slices.Contains(withhold.ProjectIDs, mark.ProjectID)
		})
	s.notices = slices.Concat(s.notices, review.Notices)
	switch {
	case s.broken != nil:
	case review.Config != nil:
		s.broken = refusalFor("CONFIG_INVALID", review.Config)
	case review.Policy != nil:
		s.broken = refusalFor("POLICY_ERROR", review.Policy)
	}
	return s
}

func refusalFor(code string, fault *workspace.Fault) *Refusal {
	return &Refusal{Code: code, Message: fault.Reason, Remedy: fault.Remedy, File: fault.File, Line: fault.Line}
}

// hidesEntry says whether a listing leaves an entry out, and remembers it for WithheldCount.
func (g *Grant) hidesEntry(name string, entry fs.DirEntry) bool {
	if g.terms.View.IsInternal(g.absolute(name)) {
		return true
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		// A link to something withheld is hidden and not counted, since its target may be.
		if target, err := g.follow(name); err == nil && g.withholds(target, true) {
			return true
		}
	}
	if !g.withholds(name, entry.IsDir()) {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.hidden[name] = entry.IsDir()
	return true
}

// WithheldCount is how many source files the listings so far have left out. It is all that a tool
// can learn of them.
func (g *Grant) WithheldCount() int {
	g.mu.Lock()
	hidden := maps.Clone(g.hidden)
	g.mu.Unlock()
	count := 0
	for name := range hidden {
		_ = fs.WalkDir(g.root.FS(), name, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && (analysis.IsVendored(entry.Name()) || g.terms.View.IsInternal(g.absolute(name))):
				return fs.SkipDir
			case entry.Type().IsRegular() && analysis.LanguageOf(name) != "":
				count++
			}
			return nil
		})
	}
	return count
}
