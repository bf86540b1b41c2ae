// Package project holds the checks that need more than one file.
package project

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/analysis/report"
)

// TooManyImports counts a file's third-party packages. Only the files around it can tell a package
// from one of the project's own modules, so this rule runs outside the workers.
func (n *Nearby) TooManyImports(file string, packages []string, limit int) []rules.Hit {
	if len(packages) <= limit {
		return nil
	}
	isOwn := func(name string) bool { return n.standsBeside(file, name) }
	if path.Ext(file) == ".go" {
		module := goModuleOf(n.Files, file)
		isOwn = func(name string) bool { return strings.HasPrefix(name+"/", module+"/") }
	}
	count := 0
	for _, name := range packages {
		if !isOwn(name) {
			count++
		}
	}
	if count <= limit {
		return nil
	}
	message := fmt.Sprintf("The file imports %d third-party packages; the limit is %d.", count, limit)
	measure := &report.Measure{Actual: count, Limit: limit, OverBy: count - limit, Setting: "maxImportsPerFile"}
	return []rules.Hit{{Rule: "too-many-imports", Line: 1, Message: message, Multiple: 1, Measure: measure}}
}

// standsBeside reports whether a folder or module of that name is in one of the folders above the file.
func (n *Nearby) standsBeside(file, name string) bool {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		here := n.modulesIn(dir)
		if here[name] || here["src"] && n.modulesIn(path.Join(dir, "src"))[name] || here["lib"] && n.modulesIn(path.Join(dir, "lib"))[name] {
			return true
		}
	}
	return false
}

// modulesIn returns the names that an import could find in a folder without a relative path.
func (n *Nearby) modulesIn(dir string) map[string]bool {
	if known, ok := n.modules.Load(dir); ok {
		return known.(map[string]bool)
	}
	names := map[string]bool{}
	entries, _ := fs.ReadDir(n.Files, dir)
	for _, entry := range entries {
		if ext := path.Ext(entry.Name()); entry.IsDir() || ext == ".py" || ext == ".rb" || ext == ".rs" {
			names[strings.TrimSuffix(entry.Name(), ext)] = true
		}
	}
	n.modules.Store(dir, names)
	return names
}

func goModuleOf(files fs.FS, file string) string {
	const enough = 64 << 10
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if manifest, err := files.Open(path.Join(dir, "go.mod")); err == nil {
			start, _ := io.ReadAll(io.LimitReader(manifest, enough))
			_ = manifest.Close()
			return modfile.ModulePath(start)
		}
	}
	return ""
}
