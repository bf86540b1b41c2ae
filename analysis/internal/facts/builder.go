package facts

import "strings"

// A Builder collects a File's facts as a front end walks its tree.
type Builder struct {
	*File
	// InProgram is copied to each Call.
	InProgram bool

	function *Function
	// block is where the next Statement goes.
	block *[]*Statement
	scope *scope
	// callScopes holds each Call's scope until all names are bound, since a use may come first.
	callScopes []*scope
}

type scope struct {
	outer *scope
	kind  ScopeKind
	// names maps a name to the dotted name that it imports, or to "" for the file's own.
	names map[string]string
}

// ScopeKind says how far a scope's names reach.
type ScopeKind uint8

// The kinds of scope. A Python class's names are not seen from the functions inside it.
const (
	BlockScope ScopeKind = iota
	FunctionScope
	ClassScope
)

// NewBuilder starts the facts of a source text.
func NewBuilder(source string) *Builder {
	top := &Function{Span: Span{0, len(source)}}
	return &Builder{
		File:     &File{Source: source, IsScript: strings.HasPrefix(source, "#!"), Top: top, lineStarts: lineStartsOf(source)},
		function: top, block: &top.Body, scope: &scope{kind: FunctionScope},
	}
}

// InFunction adds a function, and attributes to it what walk adds.
func (b *Builder) InFunction(function Function, walk func()) {
	outer, block := b.function, b.block
	function.Outer = outer
	b.Functions = append(b.Functions, &function)
	b.function, b.block = &function, &function.Body
	b.InScope(FunctionScope, walk)
	b.function, b.block = outer, block
}

// InStatement adds a statement, and puts inside it those that walk adds.
func (b *Builder) InStatement(kind StatementKind, at int, walk func()) {
	statement, block := &Statement{Kind: kind, At: at}, b.block
	*block = append(*block, statement)
	b.block = &statement.Inside
	walk()
	b.block = block
}

// InScope keeps the names that walk binds to a scope of their own.
func (b *Builder) InScope(kind ScopeKind, walk func()) {
	b.scope = &scope{outer: b.scope, kind: kind}
	walk()
	b.scope = b.scope.outer
}

// Bind declares a name in the current scope. Imports is the dotted name that it stands for, if any.
func (b *Builder) Bind(name, imports string) { b.scope.bind(name, imports) }

// Hoist declares a name throughout the current function.
func (b *Builder) Hoist(name, imports string) {
	s := b.scope
	for s.kind == BlockScope {
		s = s.outer
	}
	s.bind(name, imports)
}

func (s *scope) bind(name, imports string) {
	if s.names == nil {
		s.names = map[string]string{}
	}
	s.names[name] = imports
}

// AddCall records a call by its dotted name as written.
func (b *Builder) AddCall(span Span, callee string) {
	b.Calls = append(b.Calls, Call{Span: span, Callee: callee, InProgram: b.InProgram, Function: b.function})
	b.callScopes = append(b.callScopes, b.scope)
}

// Finish resolves names, and marks the calls for which prints is true.
func (b *Builder) Finish(prints func(Call) bool) *File {
	for i := range b.Calls {
		call := &b.Calls[i]
		call.Callee = b.callScopes[i].resolve(call.Callee)
		call.Prints = prints(*call)
	}
	return b.File
}

func (s *scope) resolve(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	for at := s; at != nil; at = at.outer {
		imports, bound := at.names[first]
		switch {
		case !bound || at.kind == ClassScope && at != s:
		case imports == "":
			return ""
		default:
			return imports + dotted[len(first):]
		}
	}
	return dotted
}
