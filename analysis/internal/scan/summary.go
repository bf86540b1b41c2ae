package scan

import (
	"encoding/json"
	"slices"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/internal/project"
	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/secret"
)

const longestName = 120

// A job is what a worker is sent.
type job struct {
	Path     string
	Source   []byte
	Settings report.Settings
	// AsText has it searched for secrets alone, whatever its language.
	AsText bool
}

// A summary is what a worker sends back and the cache keeps. It holds names, and no other source text.
type summary struct {
	Hits         []rules.Hit         `json:"hits,omitempty"`
	Suppressions []rules.Suppression `json:"suppressions,omitempty"`
	Outline      report.Outline      `json:"outline"`
	// Details is the JSON of the whole Outline, whose lists are left out above because few scans need them.
	Details []byte `json:"-"`
	// Packages are those imported that may be third-party.
	Packages    []string            `json:"packages,omitempty"`
	Fingerprint project.Fingerprint `json:"-"`
	// Failure says why the file could not be analysed.
	Failure string `json:"-"`
}

func summarise(j job) summary {
	language, _ := lang.Of(j.Path)
	if j.AsText {
		language = lang.Text
	}
	file, err := language.Parse(j.Path, string(j.Source))
	if err != nil {
		return summary{Failure: err.Error()}
	}
	s := summary{Hits: rules.Run(file, j.Settings)}
	if !j.Settings.IgnoreSuppressions {
		s.Suppressions = rules.Suppressions(file)
	}
	if file.IsText {
		return s
	}
	if j.Settings.EnableDuplicateDetection {
		s.Fingerprint = project.FingerprintOf(file, j.Settings.DuplicateBlockMinTokens)
	}
	s.Outline = outlineOf(file, j.Settings)
	s.Outline.Language = language.Name
	s.Details, _ = json.Marshal(s.Outline) // plain data always encodes
	s.Outline.Imports, s.Outline.Exports, s.Outline.Functions = nil, nil, nil
	for _, imported := range file.Imports {
		s.Packages = append(s.Packages, imported.Package)
	}
	s.Packages = distinctNames(s.Packages)
	return s
}

func outlineOf(file *facts.File, settings report.Settings) report.Outline {
	outline := report.Outline{Lines: file.Lines(), Complexity: 1, Exports: distinctNames(file.Exports)}
	for _, imported := range file.Imports {
		outline.Imports = append(outline.Imports, imported.Module)
	}
	outline.Imports = distinctNames(outline.Imports)
	for _, f := range rules.Functions(file, settings) {
		outline.Complexity = max(outline.Complexity, f.Complexity())
		outline.Functions = append(outline.Functions, report.Function{
			Name: secret.Excerpt(f.Name, longestName), Line: file.Line(f.Start), Lines: file.Length(f), Cyclomatic: f.Cyclomatic(), Cognitive: f.Cognitive(),
		})
	}
	return outline
}

func distinctNames(names []string) []string {
	for i := range names {
		names[i] = secret.Excerpt(names[i], longestName)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
