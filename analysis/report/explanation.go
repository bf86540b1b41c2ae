package report

// An Explanation is the result of iris_explain. It holds what was measured, and no advice.
type Explanation struct {
	Path  string  `json:"path"`
	Score float64 `json:"score"`
	// Findings is the one that was asked about, or a page of all the file's.
	Findings []Explained `json:"findings"`
	// OtherFindings is a page of the rest, when one was asked about.
	OtherFindings []Explained `json:"otherFindings"`
	// Outline has its functions with the most complex first. OutlineCut says that its lists were cut to fit.
	Outline
	OutlineCut bool   `json:"outlineCut,omitempty"`
	NextCursor string `json:"nextCursor,omitempty"`
}

// Explained is a finding with its measure, where it has one.
type Explained struct {
	Finding
	*Measure
	// SetBy is the settings file that set the limit, or "default".
	SetBy string `json:"setBy,omitempty"`
}
