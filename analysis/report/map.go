package report

// A Map says what depends on what. Of its three parts, it has the one for what was asked.
type Map struct {
	Scope string `json:"scope"`
	Path  string `json:"path"`
	*FolderMap
	*FileMap
	*ChangeMap
	// Tests are the test files that reach the file, or the changed files.
	Tests      []Dependent  `json:"tests,omitzero"`
	Cycles     []Cycle      `json:"cycles"`
	Unresolved []Unresolved `json:"unresolved"`
	// Skipped are files whose own imports or exports are not known.
	Skipped []Skipped `json:"skipped"`
	// Totals holds each list's whole length, by its name. Its unresolvedElsewhere counts the imports of other
	// files that could not be followed, any of which might mean one of these.
	Totals           map[string]int `json:"totals"`
	WithheldByPolicy int            `json:"withheldByPolicy"`
	Partial          bool           `json:"partial"`
	NextCursor       string         `json:"nextCursor,omitempty"`
}

// A FolderMap has a folder's source files, the most imported first.
type FolderMap struct {
	Files []MappedFile `json:"files"`
}

// A MappedFile has its most used Exports.
type MappedFile struct {
	Path          string   `json:"path"`
	ImporterCount int      `json:"importerCount"`
	Exports       []string `json:"exports"`
	ExportCount   int      `json:"exportCount"`
	Test          bool     `json:"test,omitempty"`
}

// A FileMap is about one file.
type FileMap struct {
	Language            string       `json:"language"`
	Definitions         []Definition `json:"definitions"`
	Imports             []Import     `json:"imports"`
	Importers           []Dependent  `json:"importers"`
	TransitiveImporters []Dependent  `json:"transitiveImporters"`
}

// A Definition is a thing that a file names at its top, or a member of one.
type Definition struct {
	Name string `json:"name"`
	// Kind is function, method, class, type, value or re-export.
	Kind     string `json:"kind"`
	Line     int    `json:"line,omitempty"`
	Exported bool   `json:"exported"`
}

// An Import has a Path if it is in the workspace: a file's, or a Go package's folder.
type Import struct {
	Module string `json:"module"`
	Line   int    `json:"line,omitempty"`
	// Status is resolved, external or unresolved.
	Status string   `json:"status"`
	Path   string   `json:"path,omitempty"`
	Names  []string `json:"names,omitempty"`
}

// A Dependent reaches a file in Distance imports, the first of which is of Through.
type Dependent struct {
	Path     string `json:"path"`
	Distance int    `json:"distance"`
	Through  string `json:"through,omitempty"`
	// Uses are the file's exports, or the changed ones, that it takes itself or through a re-export.
	Uses []string `json:"uses,omitempty"`
}

// A Cycle is a set of files, or Go packages, that all reach each other. Route is a shortest way round.
type Cycle struct {
	Files     []string `json:"files"`
	FileCount int      `json:"fileCount"`
	Route     []string `json:"route"`
	// Deferred says that it closes only through imports of types, or imports inside functions.
	Deferred bool `json:"deferred,omitempty"`
}

// Unresolved is an import that could not be followed, at the first of the Count places that have it.
type Unresolved struct {
	Module string `json:"module,omitempty"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	// Reason is missing, unknown or computed.
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// A ChangeMap is about what differs from HEAD.
type ChangeMap struct {
	ChangedFiles   []ChangedFile   `json:"changedFiles"`
	ChangedExports []ChangedExport `json:"changedExports"`
	Affected       []Dependent     `json:"affected"`
	// Untested are the changed source files that no test reaches.
	Untested []string `json:"untested"`
}

// A ChangedFile has a Change of added, deleted or modified. Unmapped says that it is no source file, and none imports it.
type ChangedFile struct {
	Path     string `json:"path"`
	Change   string `json:"change"`
	Unmapped bool   `json:"unmapped,omitempty"`
}

// A ChangedExport has a Change of added, removed, declaration, body, or indirect when its own text is the same.
// Through then names what it uses that changed, unless it is a statement around it that did.
type ChangedExport struct {
	Path    string `json:"path"`
	Name    string `json:"name"`
	Change  string `json:"change"`
	Through string `json:"through,omitempty"`
}
