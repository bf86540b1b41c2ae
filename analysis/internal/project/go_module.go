package project

import (
	"io"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// A goModule is what a go.mod says of itself and of the modules that it requires.
type goModule struct {
	path     string
	required map[string]bool
}

// goModuleOf returns the module that a folder is in, which is empty if there is none.
func (n *Nearby) goModuleOf(dir string) goModule {
	const enough = 64 << 10
	if known, ok := n.goModules.Load(dir); ok {
		return known.(goModule)
	}
	var module goModule
	if file, err := n.Files.Open(path.Join(dir, "go.mod")); err == nil {
		manifest, _ := io.ReadAll(io.LimitReader(file, enough))
		_ = file.Close()
		module = parseGoModule(manifest)
	} else if dir != "." {
		module = n.goModuleOf(path.Dir(dir))
	}
	n.goModules.Store(dir, module)
	return module
}

func parseGoModule(manifest []byte) goModule {
	module := goModule{path: modfile.ModulePath(manifest), required: map[string]bool{}}
	if parsed, err := modfile.ParseLax("go.mod", manifest, nil); err == nil {
		for _, requirement := range parsed.Require {
			module.required[requirement.Mod.Path] = true
		}
	}
	return module
}

// providerOf returns the required module that holds a package, or else the package.
func (m goModule) providerOf(name string) string {
	for prefix := name; strings.Contains(prefix, "/"); prefix = prefix[:strings.LastIndex(prefix, "/")] {
		if m.required[prefix] {
			return prefix
		}
	}
	return name
}
