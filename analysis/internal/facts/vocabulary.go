package facts

import "strings"

// A Vocabulary names the things of one language that rules look for.
type Vocabulary struct {
	Prints, Evals Names
	// Timers take a function first, and run a string in its place as code.
	Timers Names
	// WeakHashes are MD5 and SHA-1 themselves. Hashes take the algorithm's name first.
	WeakHashes, Hashes Names
	// Random is not fit for secrets.
	Random Names
	// Patterns compile their first argument with an engine that backtracks.
	Patterns Names
	// Formats fill holes in their first argument with the others.
	Formats   Names
	Redirects Names
	// TrustsAll turns certificate checks off. It has calls, which may be followed by "=" and their
	// last argument, and assignments as name=value, where a value goes by its last word.
	TrustsAll Names
	// Loaders load the module that their argument names.
	Loaders Names
	// Commands are the libraries that a command-line program is written with.
	Commands Names

	// ExactScopes says that the front end's scopes can be trusted to tell a shadowed name from a use.
	ExactScopes bool
	// NamesInStrings says that a string can refer to a function or an import, by reflection or as a type.
	NamesInStrings bool
	// FormatsCapture says that {name} in a string reads the variable.
	FormatsCapture bool
	// NamesMayRun says that a bare name may be a method or a property.
	NamesMayRun bool

	// BlocksNeedStatement, LastIsValue and LinesMayJoin are the ways in which taking a statement out
	// can change those around it.
	BlocksNeedStatement, LastIsValue, LinesMayJoin bool
	// UnreadIsError says that an import or a local variable that is never read stops the build.
	UnreadIsError bool
	// FolderIsScope says that the files of a folder use each other's names with no import, and
	// FileNamesAreOffered that another file can import any name that this one has at its top.
	FolderIsScope, FileNamesAreOffered bool
}

// Names is a set of callees. One that starts with a dot stands for that method of anything, and one
// that ends with a dot for everything in that module.
type Names map[string]bool

// NamesOf makes a set from words.
func NamesOf(words string) Names {
	set := Names{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Has reports whether the call is one of them.
func (n Names) Has(call *Call) bool {
	module := call.Callee[:strings.LastIndexByte(call.Callee, '.')+1]
	return len(n) > 0 && (n[call.Callee] || n[module] || n["."+call.Method])
}
