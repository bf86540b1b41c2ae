// Package report holds the settings that analysis takes and the results that it gives.
package report

import "slices"

// Severity ranks findings.
type Severity string

// The severities, from the worst down.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists them from the worst down.
func Severities() []Severity { return []Severity{Critical, High, Medium, Low} }

// Rank is 0 for the worst severity, and rises as they get milder.
func (s Severity) Rank() int { return slices.Index(Severities(), s) }

// A Finding is one thing that a rule found.
type Finding struct {
	// ID survives edits elsewhere in the file.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
	Fixable  bool     `json:"fixable"`
	// Excerpt is the line of source, masked. It is given only on request.
	Excerpt string `json:"excerpt,omitempty"`
	// Measure is set where the rule has a threshold. Only an Explanation shows it.
	Measure *Measure `json:"-"`
}

// A Measure is a value that is past its limit.
type Measure struct {
	Actual int `json:"actual"`
	Limit  int `json:"limit"`
	OverBy int `json:"overBy"`
	// Setting is the key that sets the limit, or "" for one that is fixed.
	Setting string `json:"setting,omitempty"`
}
