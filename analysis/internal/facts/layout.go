package facts

import "sort"

// A Layout is what an edit must know of a file: its statements, and where each name is read and set.
// It is built only when asked for, since most files are checked and not edited.
type Layout struct {
	// Blocks are in source order, so the first is the file itself and an outer one precedes those in it.
	Blocks   []*Block
	Mentions []Mention
	Exits    []Exit
	// Awaits and Selves are where the code waits, and where it refers to the object that it is a method of.
	Awaits, Selves []int
	// Signatures holds each function's parameter list, by the function's end.
	Signatures map[int]Span
	Loads      []Load
}

// A Block is a list of statements. The body of a branch with no braces is not one.
type Block struct {
	Span
	Kind  BlockKind
	Steps []Step
	// Loop covers a LoopBody with its heading.
	Loop Span
}

// BlockKind says what a Block is the body of.
type BlockKind uint8

// The kinds of Block. Members is the body of a class or a namespace.
const (
	Branch BlockKind = iota
	WholeFile
	FunctionBody
	LoopBody
	Members
)

// A Step is one statement or declaration, with any annotations before it.
type Step struct {
	Span
	Kind StepKind
	// Names are those that it declares.
	Names []string
	// Inert says that a call's arguments, or a declaration's one value, have no effect of their own.
	Inert bool
	// Consumes says that a call takes over each variable that it is given, unless that is copied.
	Consumes bool
	// Condition and HasElse describe a Conditional.
	Condition Span
	HasElse   bool
	// Branches are its bodies, if one of them is sure to run.
	Branches []Span
}

// StepKind says what a Step does.
type StepKind uint8

// The kinds of Step. A BareString at the start of a block is documentation or a directive.
const (
	OtherStep StepKind = iota
	Calls
	Breaks
	BareString
	Conditional
	DeclaresValue
	DeclaresFunction
	DeclaresType
	DeclaresClass
)

// A Mention is a name where it stands for a variable, a function, a type or an import.
type Mention struct {
	Span
	// Binding is nil for a name that the file does not declare.
	Binding *Binding
	// Reads and Sets are both true of x += 1. Alters is true of x.y = 1.
	Reads, Sets, Alters bool
	IsType              bool
	// Shares says that from here on, setting the name sets that of an outer scope.
	// With IsGlobal that scope is the file's.
	Shares, IsGlobal bool
	// Covers is where the name is sure to have been set by this mention.
	Covers Span
}

// An Exit passes control out of Target, or ties the code to it.
type Exit struct {
	At       int
	Target   Span
	IsReturn bool
}

// A Load is a statement that imports names.
type Load struct {
	Span
	Module string
	Items  []Item
	// List covers the brackets around some of the Items, if there are any.
	List Span
	// Bare takes the statement's place when its last name goes. With "" the statement goes too.
	Bare string
	// KeptBecause says why no name can be removed, and WholeKeptBecause why the last one cannot.
	KeptBecause, WholeKeptBecause string
	// MayBeShadowed says that a file of the project could be what Module means.
	MayBeShadowed bool
	// ForTypes says that it is not run. IsChosen says that it runs under a condition, or may fail.
	// IsDirective says that it changes how the whole file is read.
	ForTypes, IsChosen, IsDirective bool
	// Two Loads with the same MergeKey, other than "", can be one statement.
	MergeKey string
}

// An Item is one name of a Load, with any alias.
type Item struct {
	Span
	Name string
}

// Holds reports whether inner lies within the span.
func (s Span) Holds(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// MentionsIn returns those that stand in a span.
func (l *Layout) MentionsIn(span Span) []Mention {
	from := func(offset int) int {
		return sort.Search(len(l.Mentions), func(i int) bool { return l.Mentions[i].Start >= offset })
	}
	return l.Mentions[from(span.Start):from(span.End)]
}

// Reach is the part of the file in which the name means this Binding.
func (b *Binding) Reach() Span { return b.scope.Span }

// IsFileWide reports whether the name is declared outside every function and class.
func (b *Binding) IsFileWide() bool { return b.scope.outer == nil }

// FirstSite is the first declaration, or nothing for a name that is only said to be global.
func (b *Binding) FirstSite() Span {
	if len(b.Sites) == 0 {
		return Span{}
	}
	return b.Sites[0]
}

// Shadows returns what the name means in the scopes around this one, or nil.
func (b *Binding) Shadows() *Binding {
	for s := b.scope.outer; s != nil; s = s.outer {
		if outer := s.names[b.Name]; outer != nil {
			return outer
		}
	}
	return nil
}
