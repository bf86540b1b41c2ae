package report

// A Scan accounts for every file at or below the path that was scanned: each is analysed, skipped,
// excluded or, in a partial scan, not yet reached.
type Scan struct {
	Files    []File
	Skipped  []Skipped
	Excluded Excluded
	Partial  bool
	// Cached counts the Files whose results came from the cache.
	Cached int
}

// A File is one that was analysed.
type File struct {
	Path  string
	Score float64
	// FailedBecause is empty for a file that passes.
	FailedBecause []string
	Findings      []Finding
}

// Skipped names a source file, or a folder, that should have been analysed and was not.
type Skipped struct {
	Path   string     `json:"path"`
	Code   SkipReason `json:"code"`
	Reason string     `json:"reason"`
}

// SkipReason is the kind of thing that kept a file from being analysed.
type SkipReason string

// The reasons for skipping a file.
const (
	SkipTooLarge   SkipReason = "too-large"
	SkipBinary     SkipReason = "binary"
	SkipUnreadable SkipReason = "unreadable"
	SkipParser     SkipReason = "parser-failed"
)

// Excluded counts the files that a folder scan leaves out on purpose.
type Excluded struct {
	GitIgnored      int `json:"gitIgnored"`
	Vendored        int `json:"vendored"`
	Generated       int `json:"generated"`
	Minified        int `json:"minified"`
	IgnoredByConfig int `json:"ignoredByConfig"`
	// Links are not followed, so that no file counts twice.
	Links int `json:"links"`
	// Unsupported files are in no language that Iris reads.
	Unsupported int `json:"unsupported"`
}
