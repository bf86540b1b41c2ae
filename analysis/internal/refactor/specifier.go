package refactor

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/lang"
)

// A speller names modules in the imports of one file and of its new parts.
type speller struct {
	// inPackage says that Python's relative imports work there.
	inPackage bool
}

// specifier is how one file names another in an import. Where that depends on more than the two paths, it is the path.
func (s speller) specifier(from, to string) string {
	module := strings.TrimSuffix(to, path.Ext(to))
	relative, _ := filepath.Rel(path.Dir(from), module)
	relative = filepath.ToSlash(relative)
	switch language, _ := lang.Of(from); language.Name {
	case "python":
		return s.pythonSpecifier(module, relative)
	case "rust":
		if path.Dir(to) == childFolder(from) {
			return "self::" + path.Base(module)
		} else if path.Dir(to) == path.Dir(from) {
			return "super::" + path.Base(module)
		}
	case "javascript":
		relative += path.Ext(to)
		fallthrough
	case "typescript", "ruby":
		return strings.TrimPrefix("./"+relative, map[bool]string{true: "./"}[strings.HasPrefix(relative, "../")])
	}
	return to
}

func (s speller) pythonSpecifier(module, relative string) string {
	if s.inPackage {
		return "." + strings.NewReplacer("../", ".", "/", ".").Replace(relative)
	}
	if strings.HasPrefix(relative, "../") {
		relative = module
	}
	return strings.ReplaceAll(relative, "/", ".")
}

// childFolder is where a Rust file's own modules stand.
func childFolder(file string) string {
	if slices.Contains([]string{"lib.rs", "main.rs", "mod.rs"}, path.Base(file)) {
		return path.Dir(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

// respelled keeps a relative import pointing at the same module from another place.
func (s speller) respelled(module, from, to string) string {
	if first, rest, _ := strings.Cut(module, "::"); path.Ext(from) == ".rs" && path.Dir(to) == childFolder(from) && (first == "self" || first == "super") {
		return strings.TrimSuffix("super::"+map[string]string{"self": rest, "super": module}[first], "::")
	}
	if path.Dir(from) == path.Dir(to) || !strings.HasPrefix(module, ".") {
		return module
	}
	if path.Ext(from) == ".py" {
		name := strings.TrimLeft(module, ".")
		return s.specifier(to, path.Join(path.Dir(from), strings.Repeat("../", len(module)-len(name)-1), strings.ReplaceAll(name, ".", "/"))+".py")
	}
	return strings.TrimSuffix(s.specifier(to, path.Join(path.Dir(from), module)+".x"), ".x")
}

// names reports whether a module, as a file would spell it, is that file itself.
func (s speller) names(module, file string) bool {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if path.Ext(file) == ".py" {
		return module == "."+path.Base(stem) || strings.Contains(module, ".") && strings.HasSuffix("."+strings.ReplaceAll(stem, "/", "."), "."+module)
	}
	return slices.Contains([]string{"", ".js", path.Ext(file)}, strings.TrimPrefix(module, "./"+path.Base(stem))) && strings.HasPrefix(module, "./")
}
