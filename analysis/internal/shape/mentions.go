package shape

import (
	"slices"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
)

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

// pathsIn gives the paths of a Rust file that start with a module or a crate, such as crate::a::free.
// It reads the text, since the arguments of a macro have no tree.
func pathsIn(name string, file *facts.File) []string {
	if !strings.HasSuffix(name, ".rs") {
		return nil
	}
	var found []string
	inPath := func(at int) bool { return facts.IsWordByte(file.Source[at]) || file.Source[at] == ':' }
	for end := 0; ; {
		joint := strings.Index(file.Source[end:], "::")
		if joint < 0 {
			return names(found)
		}
		start := end + joint
		for end = start; end < len(file.Source) && inPath(end); {
			end++
		}
		for start > 0 && facts.IsWordByte(file.Source[start-1]) {
			start--
		}
		if path := pathAt(file, facts.Span{Start: start, End: end}); path != "" {
			found = append(found, path)
		}
	}
}

// pathAt is "" where the text is no code, or does not say where it starts from.
func pathAt(file *facts.File, span facts.Span) string {
	first, rest, _ := strings.Cut(strings.TrimRight(file.Text(span), ":"), "::")
	if rest == "" || first == "" || first[0] < 'a' || file.InString(span.Start) || len(file.CommentsIn(span)) > 0 || inUseList(file.Source[:span.Start]) {
		return ""
	}
	if binding := file.Lookup(first, span.Start); binding != nil && binding.Imports != "" {
		first = strings.ReplaceAll(binding.Imports, ".", "::")
	}
	root, _, _ := strings.Cut(first, "::")
	if root == "std" || (root == "super" || root == "self") && slices.ContainsFunc(file.InlineModules, func(module facts.Span) bool { return module.Contains(span.Start) }) {
		return ""
	}
	return first + "::" + rest
}

func inUseList(before string) bool {
	const reach = 2000
	before = before[max(len(before)-reach, 0):]
	return strings.Contains(before[strings.LastIndexByte(before, ';')+1:], "::{")
}
