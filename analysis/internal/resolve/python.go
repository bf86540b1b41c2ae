package resolve

import (
	"path"
	"strings"

	"github.com/iris/iris/analysis/internal/lang"
)

func (r *Resolver) python(from, module string) Target {
	name := strings.TrimLeft(module, ".")
	below := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return r.pythonAt(path.Join(path.Dir(from), strings.Repeat("../", dots-1), below))
	}
	top, _, _ := strings.Cut(name, ".")
	if lang.IsPythonLibrary(top) {
		return Target{Status: External}
	}
	// A package's own folder is not on the path, and any other folder above may be.
	for _, dir := range foldersAbove(from) {
		for _, root := range []string{dir, path.Join(dir, "src"), path.Join(dir, "lib")} {
			if !r.isFolder(root) || r.isFile(path.Join(root, "__init__.py")) {
				continue
			}
			// A folder with no __init__.py yields to an installed package, so it proves nothing missing.
			if target := r.pythonAt(path.Join(root, below)); target.Files != nil || r.isFile(path.Join(root, top, "__init__.py")) {
				return target
			}
		}
	}
	return Target{}
}

func (r *Resolver) pythonAt(wanted string) Target {
	if file := r.firstFile(path.Join(wanted, "__init__.py"), wanted+".py", path.Join(wanted, "__init__.pyi"), wanted+".pyi"); file != "" {
		return found(file)
	}
	if r.isFolder(wanted) && len(r.list(wanted)) > 0 {
		return found()
	}
	for name := range r.list(path.Dir(wanted)) {
		if stem, ext, _ := strings.Cut(name, "."); stem == path.Base(wanted) && (ext == "pyx" || ext == "c" || strings.HasSuffix(ext, "so") || strings.HasSuffix(ext, "pyd")) {
			return Target{Status: External}
		}
	}
	return missing(wanted)
}
