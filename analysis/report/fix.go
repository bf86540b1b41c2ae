package report

// The safe fixes.
const (
	RemoveDebugStatement        = "remove-debug-statement"
	RemoveUnusedLiteralVariable = "remove-unused-literal-variable"
	RemoveUnusedImportName      = "remove-unused-import-name"
	RemoveUnusedImport          = "remove-unused-import"
	MergeImports                = "merge-imports"
)

// FixIDs lists them.
func FixIDs() []string {
	return []string{RemoveDebugStatement, RemoveUnusedLiteralVariable, RemoveUnusedImportName, RemoveUnusedImport, MergeImports}
}

// A Fix is one edit that is proved safe, or with a Reason one that is refused.
type Fix struct {
	// Fix is "" for a finding that no fix is meant for. FindingID and Rule are "" for merge-imports.
	Fix       string `json:"fix,omitempty"`
	FindingID string `json:"findingId,omitempty"`
	Rule      string `json:"rule,omitempty"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Reason    string `json:"reason,omitempty"`
}

// A FileFix is what the safe fixes do to one file.
type FileFix struct {
	Path        string  `json:"path"`
	ScoreBefore float64 `json:"scoreBefore"`
	ScoreAfter  float64 `json:"scoreAfter"`
	Fixes       []Fix   `json:"fixes"`
	// Diff is in unified form, with secrets masked.
	Diff string `json:"diff,omitempty"`

	Refusals []Fix `json:"-"`
	// Deferred counts the fixes that did not fit.
	Deferred int `json:"-"`
	// Before and After are the file's bytes.
	Before, After []byte `json:"-"`
}

// Fixes is the result of iris_fix_safe.
type Fixes struct {
	Scope   string    `json:"scope"`
	Path    string    `json:"path"`
	Applied bool      `json:"applied"`
	Files   []FileFix `json:"files"`
	// FixCount counts the fixes in Files, and ResolvedFindingIDs names the findings that they end.
	FixCount           int      `json:"fixCount"`
	ResolvedFindingIDs []string `json:"resolvedFindingIds"`
	// The scores are means over Files, or nil if there are none.
	ScoreBefore *float64 `json:"scoreBefore"`
	ScoreAfter  *float64 `json:"scoreAfter"`
	// Refusals are as many as fit of the RefusalCount that belong to this page.
	Refusals     []Fix `json:"refusals"`
	RefusalCount int   `json:"refusalCount"`
	// DeferredCount counts the fixes in Files' files that wait for another preview.
	DeferredCount    int    `json:"deferredCount"`
	SkippedCount     int    `json:"skippedCount"`
	WithheldByPolicy int    `json:"withheldByPolicy"`
	Partial          bool   `json:"partial"`
	PreviewToken     string `json:"preview_token,omitempty"`
	ExpiresAt        string `json:"expiresAt,omitempty"`
	NextCursor       string `json:"nextCursor,omitempty"`
}
