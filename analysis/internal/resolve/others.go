package resolve

import (
	"path"
	"strings"

	"github.com/iris/iris/analysis/internal/lang"
)

// java looks for the class under each folder above, and under the main sources that go with tests.
func (r *Resolver) java(from, module string) Target {
	parts := strings.Split(module, ".")
	if parts[0] == "java" || parts[0] == "javax" || parts[0] == "jdk" {
		return Target{Status: External}
	}
	for _, dir := range foldersAbove(from) {
		for _, root := range []string{dir, path.Join(dir, "src/main/java")} {
			// The last parts may be a nested class or a static member.
			for count := len(parts); count > 1 && r.isFolder(path.Join(root, parts[0])); count-- {
				if file := path.Join(root, path.Join(parts[:count]...)) + ".java"; r.isFile(file) {
					return found(file)
				}
			}
		}
	}
	return Target{}
}

// ruby takes require_relative as a path that starts with "./".
func (r *Resolver) ruby(from, module string) Target {
	stem := strings.TrimSuffix(module, ".rb")
	if strings.HasPrefix(module, "./") {
		wanted := path.Join(path.Dir(from), stem)
		if file := r.firstFile(wanted+".rb", wanted+".so", wanted+".bundle"); file != "" {
			return found(file)
		}
		return missing(wanted)
	}
	for _, dir := range foldersAbove(from) {
		if file := r.firstFile(path.Join(dir, "lib", stem+".rb"), path.Join(dir, "test", stem+".rb"), path.Join(dir, "spec", stem+".rb")); file != "" {
			return found(file)
		}
	}
	if lang.IsRubyLibrary(module) {
		return Target{Status: External}
	}
	return Target{}
}
