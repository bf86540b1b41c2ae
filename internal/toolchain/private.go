package toolchain

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/iris/iris/internal/ecosystem"
	"github.com/iris/iris/internal/workspace"
)

// WhyPrivate says why a package's name must stay on this machine, or returns "". Dir is where it is used.
func (s *Settings) WhyPrivate(p ecosystem.Package, dir string) string {
	switch scope, _, _ := strings.Cut(p.Name, "/"); p.Ecosystem {
	case ecosystem.NPM:
		if registry := cmp.Or(s.npmVariable(scope+":registry"), s.projectAt(dir).scopes[scope]); registry != "" && !s.IsPublic(p.Ecosystem, registry) {
			return "its scope is on another registry"
		}
	case ecosystem.Go:
		for _, variable := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB"} {
			if module.MatchPrefixPatterns(s.goVariable(variable), p.Name) {
				return variable + " covers it"
			}
		}
	default:
	}
	return ""
}

// IsOwn reports whether a name means a package of the project's own in a folder.
func (s *Settings) IsOwn(p ecosystem.Package, dir string) bool {
	for _, folder := range s.foldersTo(dir) {
		if p.Ecosystem == ecosystem.Go && strings.HasPrefix(p.Name+"/", modfile.ModulePath([]byte(readText(filepath.Join(folder, "go.mod"))))+"/") {
			return true
		}
		// A workspace's packages are installed as links that lead out of node_modules.
		target, err := filepath.EvalSymlinks(filepath.Join(folder, "node_modules", p.Name))
		if name, inRoot := workspace.Within(s.root, target); p.Ecosystem == ecosystem.NPM && err == nil && inRoot && !strings.Contains(name, "node_modules/") {
			return true
		}
	}
	return false
}

// IsPublic reports whether an address is of the usual registry, or of the one that the user has in its place.
func (s *Settings) IsPublic(e ecosystem.Ecosystem, address string) bool {
	named, err := url.Parse(address)
	covers := func(known string) bool {
		own, _ := url.Parse(known)
		// One host may have many registries. A lockfile gives npm's by its host alone.
		return own != nil && own.Host != "" && strings.EqualFold(own.Host, named.Host) && (named.Path == "" && e == ecosystem.NPM || strings.HasPrefix(named.Path+"/", own.Path+"/"))
	}
	return err == nil && (slices.ContainsFunc(public[e], covers) || slices.ContainsFunc(s.Registries(e), covers) || slices.ContainsFunc(s.usual(e), covers))
}

// foldersTo lists those from the root down to a folder.
func (s *Settings) foldersTo(dir string) []string {
	if name, inRoot := workspace.Within(s.root, dir); !inRoot || name == "." {
		return []string{s.root}
	}
	return append(s.foldersTo(filepath.Dir(dir)), dir)
}

// A project holds the registry of each scope that has its own.
type project struct{ scopes map[string]string }

func (s *Settings) projectAt(dir string) project {
	if known, ok := s.projects.Load(dir); ok {
		return known.(project)
	}
	p := project{scopes: map[string]string{}}
	p.addKeys(s.npm())
	for _, folder := range append([]string{s.home()}, s.foldersTo(dir)...) {
		p.addFolder(folder)
	}
	s.projects.Store(dir, p)
	return p
}

func (p project) addKeys(keys map[string]string) {
	for key, value := range keys {
		if scope, isRegistry := strings.CutSuffix(key, ":registry"); isRegistry && strings.HasPrefix(scope, "@") {
			p.scopes[scope] = value
		}
	}
}

// addFolder passes over a file that its own tool could not read either.
func (p project) addFolder(folder string) {
	keys := keysIn(filepath.Join(folder, ".yarnrc"))
	maps.Copy(keys, keysIn(filepath.Join(folder, ".npmrc")))
	var yarn struct {
		Scopes map[string]struct {
			Server string `yaml:"npmRegistryServer"`
		} `yaml:"npmScopes"`
	}
	_ = yaml.Unmarshal([]byte(readText(filepath.Join(folder, ".yarnrc.yml"))), &yarn)
	for scope, own := range yarn.Scopes {
		keys["@"+scope+":registry"] = own.Server
	}
	var bun struct {
		Install struct{ Scopes map[string]any }
	}
	_ = toml.Unmarshal([]byte(readText(filepath.Join(folder, "bunfig.toml"))), &bun)
	for scope, value := range bun.Install.Scopes {
		if table, isTable := value.(map[string]any); isTable {
			value = table["url"]
		}
		keys["@"+strings.TrimPrefix(scope, "@")+":registry"], _ = value.(string)
	}
	p.addKeys(keys)
}
