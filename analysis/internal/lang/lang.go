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
	Parse func(source string) (*facts.File, error)
}

var byExtension = map[string]Language{
	".js": javaScript, ".jsx": javaScript, ".mjs": javaScript, ".cjs": javaScript,
	".ts": typeScript, ".mts": typeScript, ".cts": typeScript, ".tsx": typeScriptJSX,
	".go": golang,
	".py": python, ".pyi": python, ".pyw": python,
}

// Of returns the language of a file, by its name. For any other file it returns false, and a front
// end for plain text, which has no name.
func Of(file string) (Language, bool) {
	if language, ok := byExtension[strings.ToLower(path.Ext(file))]; ok {
		return language, true
	}
	return Language{Parse: parseText}, false
}

var testPath = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__|spec|testdata|e2e)/|[._](?:test|spec)\.\w+$|(?:^|/)(?:test_[^/]*|conftest|tests)\.py$`)

// IsTest reports whether a path is one that the usual test runners would pick up.
func IsTest(file string) bool { return testPath.MatchString(file) }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
