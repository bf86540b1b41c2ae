package rules

import (
	"regexp"
	"slices"

	"github.com/iris/iris/analysis/internal/facts"
)

// consoleLog finds debug prints. What a program's entry point or a script prints is its output.
var consoleLog = rule{"console-log", func(p *pass) {
	if !p.settings.EnableConsoleLogWarnings || p.IsProgram {
		return
	}
	for call, arguments := range p.callsTo(p.Vocabulary.Prints) {
		// Naming the stream is never an oversight.
		redirected := slices.ContainsFunc(arguments, func(a facts.Value) bool { return !a.IsString && streamArgument.MatchString(p.excerpt(a.Span)) })
		if !call.InProgram && !isForOutput(call.Function) && !redirected && !p.InTest(call.Start) && !p.isAskedFor(call) && !forTheUser.MatchString(p.excerpt(call.Span)) {
			p.reportCall(call, "Debug print with %s.", call.Callee)
		}
	}
}}

var verbosityTest = regexp.MustCompile(`(?i)\bif\b.*(?:debug|verbose)`)

// isAskedFor holds for a print directly under a test of an option such as verbose.
func (p *pass) isAskedFor(call *facts.Call) bool {
	return verbosityTest.MatchString(p.LineText(p.LineStart(max(p.Line(call.Start)-1, 1))))
}

// forTheUser matches a print whose text opens as a message to someone does.
var forTheUser = regexp.MustCompile(`^[\w.:!]+[( ]\s*f?["'\x60](?i:warning|usage):`)

var streamArgument = regexp.MustCompile(`^(?:file|stream) *=[^=>]`)

// A function with such a name exists to print.
var outputName = regexp.MustCompile(`^_?(?:[Mm]ain|(?i:p?print|dump|display|usage|help)(?:$|[_A-Z].*)|log|debug|warn|.*(?:_help|_usage|Help|Usage))$`)

func isForOutput(f *facts.Function) bool {
	for ; f.Outer != nil; f = f.Outer {
		if outputName.MatchString(f.Name) {
			return true
		}
	}
	return false
}

// excerpt bounds what an anchor reads, since calls can nest without limit.
func (p *pass) excerpt(span facts.Span) string {
	const longest = 400
	return p.Source[span.Start:min(span.End, span.Start+longest)]
}
