package lockfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

func readYarn(f File) ([]Entry, error) {
	if bytes.Contains(f.text, []byte("__metadata:")) {
		return readYarnBerry(f)
	}
	blocks, err := yarnBlocks(f)
	wanted := f.workspaceWants()
	var entries []Entry
	for _, b := range blocks {
		name, asked := splitSpec(b.specs[0])
		if alias, isAlias := strings.CutPrefix(asked, "npm:"); isAlias {
			name, _ = splitSpec(alias)
		}
		e := npmEntry(name, b.fields["version"], b.fields["resolved"], slices.ContainsFunc(b.specs, func(spec string) bool { return wanted[spec] }))
		e.Local = e.Local || strings.HasPrefix(asked, "file:") || strings.HasPrefix(asked, "link:")
		entries = append(entries, e)
	}
	return withUsualRegistry(entries), err
}

type yarnBlock struct {
	specs  []string
	fields map[string]string
}

func specsIn(heading string) []string {
	return strings.Split(strings.ReplaceAll(heading, `"`, ""), ", ")
}

func yarnBlocks(f File) (blocks []yarnBlock, err error) {
	indent := ""
	for i, line := range strings.Split(string(f.text), "\n") {
		content := strings.TrimSpace(line)
		own := strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
		switch heading, isHeading := strings.CutSuffix(content, ":"); {
		case content == "" || content[0] == '#':
		case own == "" && isHeading:
			blocks, indent = append(blocks, yarnBlock{specsIn(heading), map[string]string{}}), ""
		case own == "" || blocks == nil:
			return nil, fmt.Errorf("line %d is no package's heading", i+1)
		case indent == "" || own == indent:
			key, value, _ := strings.Cut(content, " ")
			indent, blocks[len(blocks)-1].fields[strings.Trim(key, `"`)] = own, strings.Trim(value, `" `)
		}
	}
	return blocks, nil
}

// workspaceWants holds each name@range that a package.json of the project has.
func (f File) workspaceWants() map[string]bool {
	var top struct{ Workspaces any }
	_ = f.beside("package.json").json(&top) // without it, none is known to be direct
	patterns, _ := top.Workspaces.([]any)
	if object, ok := top.Workspaces.(map[string]any); ok {
		patterns, _ = object["packages"].([]any)
	}
	wanted := map[string]bool{}
	folder, _ := fs.Sub(f.files, path.Dir(f.name))
	for _, pattern := range append(patterns, ".") {
		names, _ := doublestar.Glob(folder, path.Join(fmt.Sprint(pattern), "package.json"), doublestar.WithNoFollow())
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "node_modules/") }) {
			var manifest wants[string]
			_ = f.beside(name).json(&manifest)
			for dependency, asked := range manifest.all() {
				wanted[dependency+"@"+asked] = true
			}
		}
	}
	return wanted
}

func readYarnBerry(f File) (entries []Entry, err error) {
	var lock map[string]struct {
		Version, Resolution string
		Dependencies        map[string]string
	}
	if err := yaml.Unmarshal(f.text, &lock); err != nil {
		return nil, err
	}
	delete(lock, "__metadata")
	wanted := map[string]bool{}
	for _, p := range lock {
		for name, asked := range p.Dependencies {
			if strings.Contains(p.Resolution, "@workspace:") {
				wanted[name+"@"+asked], wanted[name+"@npm:"+asked] = true, true
			}
		}
	}
	for heading, p := range lock {
		name, source := splitSpec(p.Resolution)
		_, archive, _ := strings.Cut(source, "__archiveUrl=")
		archive, _ = url.QueryUnescape(archive)
		e := npmEntry(name, p.Version, archive, slices.ContainsFunc(specsIn(heading), func(spec string) bool { return wanted[spec] }))
		// What a patch applies to has an entry of its own.
		if e.Local = e.Local || !strings.HasPrefix(source, "npm:"); !strings.HasPrefix(source, "patch:") && source != "workspace:." {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
