package facts

// A Declaration is a thing that a file names at its top, or a member of one.
type Declaration struct {
	Span
	Name string
	// Kind is function, method, class, type, value or re-export.
	Kind string
	// Owner is the class or type that a member belongs to.
	Owner string
	// ExportedAs is the name that other files know it by, if that is not its own.
	ExportedAs string
	// Bodies are those of its functions. From is what else decides its value, as a re-export's module does.
	Bodies []Span
	From   string
}

// Namespaces describe a file in a language whose types are found by their names, and not by a path.
type Namespaces struct {
	// Declares holds its types' full names, and Opens the namespaces whose types it can name plainly.
	Declares []string `json:"d,omitempty"`
	Opens    []string `json:"o,omitempty"`
	// OpensForAll holds those that it opens for the other files too.
	OpensForAll []string `json:"g,omitempty"`
}
