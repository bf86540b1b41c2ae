package shape

import (
	"cmp"
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/report"
)

// A Definition is a declaration, with what tells two versions of it apart.
type Definition struct {
	report.Definition
	// Export is the name that other files know it by, or "".
	Export string
	// Code is a hash of its tokens, and Heading one of those outside its functions' bodies.
	Code, Heading uint64
	// Words are the names that it mentions.
	Words []string
}

// Definitions are in source order. An export whose declaration is not known has line 0, and stands for
// all the code that declares nothing.
func Definitions(file *facts.File) (all []Definition) {
	declarations, located := file.Declarations(), map[string]bool{}
	var spans []facts.Span
	for _, d := range declarations {
		defined := define(file, d, nil)
		if defined.Export = d.ExportedAs; (d.Owner == "" || d.Kind == "class" || d.Kind == "type") && slices.Contains(file.Exports, d.Name) {
			defined.Export = cmp.Or(d.ExportedAs, d.Name)
		}
		defined.Name, defined.Line, defined.Exported = name(strings.TrimPrefix(d.Owner+"."+d.Name, ".")), file.Line(d.Start), defined.Export != ""
		all, spans, located[defined.Export] = append(all, defined), append(spans, d.Span), true
	}
	rest := define(file, facts.Declaration{Span: file.Top.Span, Kind: "value"}, spans)
	for _, export := range names(file.Exports) {
		if rest.Name, rest.Export, rest.Exported = export, export, true; !located[export] && export != "*" {
			all = append(all, rest)
		}
	}
	return all
}

func define(file *facts.File, d facts.Declaration, except []facts.Span) Definition {
	code, heading, words := fnv.New64a(), fnv.New64a(), map[string]bool{}
	both := io.MultiWriter(code, heading)
	_, _ = io.WriteString(both, d.From)
	isExcepted, inBody := walkThrough(except), walkThrough(d.Bodies)
	for token := range file.Tokens(d.Span) {
		if isExcepted(token.Start) {
			continue
		}
		if text := file.Text(token); facts.IsWordByte(text[0]) {
			words[text] = true
		}
		if inBody(token.Start) {
			_, _ = io.WriteString(code, meaningOf(file, token))
		} else {
			_, _ = io.WriteString(both, meaningOf(file, token))
		}
	}
	defined := Definition{Definition: report.Definition{Kind: d.Kind}, Code: code.Sum64(), Heading: heading.Sum64()}
	for word := range words {
		defined.Words = append(defined.Words, word)
	}
	return defined
}

// walkThrough returns a function that says whether an offset is in one of the spans. Offsets must rise.
func walkThrough(spans []facts.Span) func(offset int) bool {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b facts.Span) int { return a.Start - b.Start })
	return func(offset int) bool {
		for len(spans) > 0 && spans[0].End <= offset {
			spans = spans[1:]
		}
		return len(spans) > 0 && spans[0].Contains(offset)
	}
}

// meaningOf adds to a token's text what it imports, and the white space before it where that counts.
func meaningOf(file *facts.File, token facts.Span) string {
	text, before := file.Text(token), file.Source[:token.Start]
	if binding := file.Lookup(text, token.Start); binding != nil && binding.IsFileWide() {
		text += binding.Imports
	}
	blank := len(strings.TrimRight(before, " \t"))
	if file.InString(token.Start-1) || file.Vocabulary.BlocksNeedStatement && strings.HasSuffix(before[:blank], "\n") {
		text = before[blank:] + text
	}
	return text + "\x00"
}

// typeNames gives the capitalised words that may name a type in another file.
func typeNames(file *facts.File) []string {
	if file.Opens == nil {
		return nil
	}
	var found []string
	for token := range file.Tokens(file.Top.Span) {
		if first := file.Source[token.Start]; 'A' <= first && first <= 'Z' && !strings.HasSuffix(file.Source[:token.Start], ".") && !file.InString(token.Start) {
			found = append(found, file.Text(token))
		}
	}
	return names(found)
}

// computedLoads gives the lines that load a module by a name that only running the code would tell.
func computedLoads(file *facts.File) (lines []int) {
	for _, call := range file.Calls {
		if file.Vocabulary.Loaders[call.Callee] && !slices.ContainsFunc(file.Links, func(link facts.Link) bool { return link.At == call.Start }) {
			lines = append(lines, file.Line(call.Start))
		}
	}
	return slices.Compact(lines)
}
