package lang

import "strings"

// IsRuntimeModule holds for Node's own modules, and for those with a scheme, such as bun: or https:.
func IsRuntimeModule(module string) bool {
	first, _, _ := strings.Cut(module, "/")
	return nodeBuiltins[first] || strings.Contains(first, ":")
}

// IsPythonLibrary holds for a top-level module of Python's standard library.
func IsPythonLibrary(top string) bool {
	return pythonLibrary[top] || top == "__future__" || top == "__main__"
}

// IsRubyLibrary holds for what ships with Ruby.
func IsRubyLibrary(module string) bool {
	first, _, _ := strings.Cut(module, "/")
	return rubyLibrary[first]
}
