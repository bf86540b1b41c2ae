// Package lang holds one front end for each language. A front end turns source into facts.
package lang

import (
	"path"
	"regexp"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
)

// A Language is a front end and the name that settings know it by.
type Language struct {
	Name  string
	parse func(source string) (*facts.File, error)
}

var byExtension = map[string]Language{
	".js": javaScript, ".jsx": javaScript, ".mjs": javaScript, ".cjs": javaScript,
	".ts": typeScript, ".mts": typeScript, ".cts": typeScript, ".tsx": typeScriptJSX,
	".go": golang, ".java": java, ".cs": cSharp, ".rb": ruby, ".rake": ruby, ".rs": rust, ".vue": component, ".svelte": component,
	".py": python, ".pyi": python, ".pyw": python,
}

// Of returns the language of a file, by its name. For any other file it returns false, and Text.
func Of(file string) (Language, bool) {
	if language, ok := byExtension[strings.ToLower(path.Ext(file))]; ok {
		return language, true
	}
	return Text, false
}

var testPath = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__|spec|testdata|e2e|bench(?:es|marks?)?|[\w-]+-tests)/|[._](?:test|spec)\.\w+$|(?:^|/)(?:test_[^/]*|conftest|tests|testutils?)\.(?:py|rb|rs)$|` +
	`Tests?\.(?:java|cs)$|\.Tests?/`)

var programPath = regexp.MustCompile(`(?:^|/)(?:cmd|cli|bin|exe|scripts?|commands|build)/|` +
	`(?:^|/)(?:cli|cmdline|console|shell|__main__|manage|setup|Program|Gruntfile|gulpfile|examples?/(?:[\w-]+|[\w-]+/(?:index|main|app|server)))\.\w+$|(?:^|/)build\.rs$`)

var proseExtensions = facts.NamesOf(".md .mdx .rst .adoc")

// Parse gives a file's facts, with what its path says of it.
func (l Language) Parse(file, source string) (*facts.File, error) {
	parsed, err := l.parse(source)
	if err != nil {
		return nil, err
	}
	parsed.IsTest = parsed.IsTest || testPath.MatchString(file)
	parsed.IsProse = proseExtensions[strings.ToLower(path.Ext(file))]
	parsed.IsProgram = parsed.IsProgram || programPath.MatchString(file)
	parsed.IsFacade = strings.HasPrefix(path.Base(file), "__init__.py")
	// What these import is there for others to use.
	if base := path.Base(file); base == "__init__.py" || base == "conftest.py" || path.Ext(base) == ".pyi" || strings.HasSuffix(base, ".d.ts") {
		for _, binding := range parsed.Bindings {
			binding.Kind = privateIf(binding.Kind != facts.Imported, binding.Kind)
		}
	}
	return parsed, nil
}
