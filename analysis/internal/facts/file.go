// Package facts describes a source file in terms that hold for every language. Front ends write
// these facts, and rules read nothing else.
package facts

import (
	"slices"
	"sort"
	"strings"
)

// A File is all that is known of one source file. Positions are byte offsets into Source.
type File struct {
	Source     string
	Vocabulary *Vocabulary
	// IsProgram says that the file is run as a program or a command, so what it prints is its output.
	IsProgram bool
	// IsTest is known from the file's path. IsText says that it is in no language, so only its
	// Assignments and Comments are known.
	IsTest, IsText bool
	// IsProse says that it is documentation.
	IsProse bool
	// Tests are the parts that are tests, in a language that keeps them beside the code.
	Tests []Span
	// InlineModules are those whose relative paths start from somewhere other than the file.
	InlineModules []Span
	// IsFacade says that what it imports is there for others to take.
	IsFacade bool
	// Top stands for the code outside every function.
	Top       *Function
	Functions []*Function
	Imports   []Import
	// Exports are the names that other files can import.
	Exports []string
	Offer   Offer
	// TypeExports are the Exports that do not exist when the program runs.
	TypeExports []string
	Links       []Link
	Calls       []Call
	Assignments []Assignment
	// Strings cover the text of each string, between its quotes and around its holes. Joins are the
	// strings that are built from parts.
	Strings []Span
	Joins   []Join
	// Numbers are those that a function computes with or passes on.
	Numbers []Span
	// Patterns cover the text of regular expression literals.
	Patterns []Span
	// AnyTypes and Breakpoints are where type checking is waived, and where a debugger is asked to stop.
	AnyTypes, Breakpoints []int
	// Markup is the part of a component that is not script.
	Markup []Span
	// Dynamic says that names can be read at run time, so none is known to be unused.
	Dynamic      bool
	Comments     []Span
	Bindings     []*Binding
	SyntaxErrors []int
	Layout       func() *Layout
	Declarations func() []Declaration
	Phrasing     func() Phrasing
	Namespaces

	lineStarts []int
	scopes     []*scope
	// reassigned holds the names that are set again after their declaration.
	reassigned               map[string]bool
	followed, followsNothing bool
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

// A Call is a call, or the making of an object.
type Call struct {
	Span
	// Callee is the dotted name with its first part resolved: an import is replaced by what it
	// imports, and a global stands as written. It is "" when the first part is the file's own, or no name.
	Callee string
	// Method is the last part of the name, whatever it is called on.
	Method string
	// InProgram says that the call stands in a program's entry point.
	InProgram bool
	Function  *Function
	// Arguments is a function because few calls are worth the look.
	Arguments func() []Value
}

// An Assignment gives a value to a variable, a field, a key or a named argument.
type Assignment struct {
	Name string
	// At covers the value.
	At    Span
	Value func() Value
	// Guarded says that it stands in a branch.
	Guarded bool
}

// A Join is a concatenation, or a string with holes.
type Join struct {
	Span
	// IsFormat says that the first part is a template, which the others fill.
	IsFormat bool
	Value    func() Value
}

// A Value is an expression: a String, a list of Parts that are joined, or else just its source.
type Value struct {
	// Span covers a String's text without its quotes.
	Span
	IsString bool
	Parts    []Value
}

// Contains reports whether an offset is in the span.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.End }

// InTest reports whether an offset is in test code.
func (f *File) InTest(offset int) bool {
	return f.IsTest || slices.ContainsFunc(f.Tests, func(test Span) bool { return test.Contains(offset) })
}

// LineText returns the line that holds an offset, or of a very long one the part around it.
func (f *File) LineText(offset int) string {
	const reach = 300
	start := max(f.lineStarts[f.Line(offset)-1], offset-reach)
	line, _, _ := strings.Cut(f.Source[start:min(len(f.Source), offset+reach)], "\n")
	return line
}

// Text returns a span's source.
func (f *File) Text(span Span) string { return f.Source[span.Start:span.End] }

// Line returns the number, from 1, of the line that holds an offset.
func (f *File) Line(offset int) int {
	return max(min(sort.SearchInts(f.lineStarts, offset+1), f.Lines()), 1)
}

// LineStart returns the offset of a line.
func (f *File) LineStart(line int) int { return f.lineStarts[line-1] }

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
