// Package facts describes a source file in terms that hold for every language. Front ends write
// these facts, and rules read nothing else.
package facts

import (
	"sort"
	"strings"
)

// A File is all that is known of one source file. Positions are byte offsets into Source.
type File struct {
	Source string
	// IsScript says that the file is run as a program, so what it prints is its output.
	IsScript bool
	// IsTest is known from the file's path. IsText says that it is in no language, so only its
	// Literals and Comments are known.
	IsTest, IsText bool
	// Top stands for the code outside every function.
	Top       *Function
	Functions []*Function
	Imports   []Import
	// Exports are the names that other files can import.
	Exports      []string
	Calls        []Call
	Literals     []Literal
	Comments     []Span
	SyntaxErrors []int

	lineStarts []int
}

// A Span is a range of the source.
type Span struct{ Start, End int }

// A Function is any body of code that can be called.
type Function struct {
	Span
	// Name is "" for one that is neither declared nor assigned to a name.
	Name       string
	Parameters int
	// Outer is the function that this one stands in. It is nil for the File's Top alone.
	Outer *Function
	Body  []*Statement
}

// A Statement is a construct that steers control, with those inside it. Plain statements are left out.
type Statement struct {
	Kind   StatementKind
	At     int
	Inside []*Statement
}

// StatementKind says how a Statement steers control.
type StatementKind uint8

// The kinds of Statement. ElseIf and Else follow their If as its siblings, so a chain is flat.
const (
	If StatementKind = iota + 1
	ElseIf
	Else
	Loop
	Switch
	// Case is a branch of a Switch other than its default.
	Case
	Try
	Catch
	// Choice is a conditional expression, or a clause of a comprehension.
	Choice
	And
	Or
	// Jump is a goto, or a break or continue to a label.
	Jump
)

// An Import is a module that the file loads.
type Import struct {
	Module string
	At     int
	// Package is the distribution that the module belongs to. It is "" for the language's own library,
	// and for a module that is plainly part of the project.
	Package string
}

// A Call is a call of something that has a name.
type Call struct {
	Span
	// Callee is the dotted name with its first part resolved: an import is replaced by what it
	// imports, and a global stands as written. It is "" when the first part is the file's own.
	Callee string
	// Prints says that the call writes to the program's standard output or a debugging console.
	Prints bool
	// InProgram says that the call stands in a program's entry point.
	InProgram bool
	Function  *Function
}

// A Literal is a string with no holes in it.
type Literal struct {
	// Span covers the text between the quotes.
	Span
	// Name is the variable, key or parameter that it is given to, or "".
	Name string
}

// Text returns a span's source.
func (f *File) Text(span Span) string { return f.Source[span.Start:span.End] }

// Line returns the number, from 1, of the line that holds an offset.
func (f *File) Line(offset int) int {
	return max(min(sort.SearchInts(f.lineStarts, offset+1), f.Lines()), 1)
}

// Lines counts lines, whether or not the last one ends in a newline.
func (f *File) Lines() int { return len(f.lineStarts) }

func lineStartsOf(source string) []int {
	starts := make([]int, 0, strings.Count(source, "\n")+1)
	offset := 0
	for line := range strings.Lines(source) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return starts
}
