package scan

import (
	"slices"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/analysis/report"
)

// A job is what a worker is sent.
type job struct {
	Path     string
	Source   []byte
	Settings report.Settings
}

// A summary is what a worker sends back and the cache keeps. It holds no source text.
type summary struct {
	Hits []rules.Hit `json:"hits,omitempty"`
	// Packages are those imported that may be third-party.
	Packages []string `json:"packages,omitempty"`
	// Failure says why the file could not be analysed.
	Failure string `json:"-"`
}

func summarise(j job) summary {
	language, _ := lang.Of(j.Path)
	file, err := language.Parse(string(j.Source))
	if err != nil {
		return summary{Failure: err.Error()}
	}
	s := summary{Hits: rules.Run(file, j.Settings)}
	for _, imported := range file.Imports {
		if imported.Package != "" {
			s.Packages = append(s.Packages, imported.Package)
		}
	}
	slices.Sort(s.Packages)
	s.Packages = slices.Compact(s.Packages)
	return s
}
