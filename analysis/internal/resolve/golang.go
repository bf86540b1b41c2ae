package resolve

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// A goModule is one that a package may import. Its dir is "" when it is not in the tree.
type goModule struct{ path, dir string }

func (r *Resolver) golang(from, module string) Target {
	var best goModule
	for _, each := range r.goModulesOf(from) {
		if strings.HasPrefix(module+"/", each.path+"/") && (len(each.path) > len(best.path) || each.path == best.path && best.dir == "") {
			best = each
		}
	}
	host, _, _ := strings.Cut(module, "/")
	switch {
	case best.path == "" && strings.Contains(host, "."):
		return Target{}
	case best.dir == "":
		return Target{Status: External}
	}
	dir := path.Join(best.dir, module[len(best.path):])
	if files := r.FilesIn(dir, ".go"); len(files) > 0 {
		return found(files...)
	}
	return missing(dir)
}

func (r *Resolver) goModulesOf(file string) []goModule {
	if known, ok := r.goModules[path.Dir(file)]; ok {
		return known
	}
	var modules []goModule
	for _, dir := range foldersAbove(file) {
		if modules == nil {
			modules = r.declaredIn(dir)
		}
		if work, err := modfile.ParseWork("go.work", r.read(path.Join(dir, "go.work")), nil); err == nil {
			for _, use := range work.Use {
				used := path.Join(dir, use.Path)
				modules = append(modules, goModule{modfile.ModulePath(r.read(path.Join(used, "go.mod"))), used})
			}
		}
	}
	r.goModules[path.Dir(file)] = modules
	return modules
}

func (r *Resolver) declaredIn(dir string) []goModule {
	content := r.read(path.Join(dir, "go.mod"))
	parsed, err := modfile.Parse("go.mod", content, nil)
	if err != nil {
		parsed, err = modfile.ParseLax("go.mod", content, nil)
	}
	if err != nil || parsed.Module == nil {
		return nil
	}
	modules := []goModule{{parsed.Module.Mod.Path, dir}}
	for _, required := range parsed.Require {
		modules = append(modules, goModule{path: required.Mod.Path})
	}
	for _, replaced := range parsed.Replace {
		if strings.HasPrefix(replaced.New.Path, ".") {
			modules = append(modules, goModule{replaced.Old.Path, path.Join(dir, replaced.New.Path)})
		}
	}
	return modules
}
