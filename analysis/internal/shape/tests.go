package shape

import (
	"regexp"
	"strings"
	"sync"

	"github.com/iris/iris/analysis/internal/facts"
)

// These match at the start of a line, in the usual test frameworks of every language.
var (
	testMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?:\.\w+)*(?:\(|` + "`" + `| +["'])|func (?:\(\w+ \*?\w+\) )?(?:Test|Fuzz|Example)\w*\(|t\.Run\(|` +
			`(?:async )?def test|@(?:Test|ParameterizedTest|RepeatedTest)\b|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b|#\[(?:\w+::)?test\b)`)
	})
	skipMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:x(?:it|test|describe|context|specify)\b|f(?:it|describe)\(|(?:it|test|describe|context|suite)(?:\.\w+)*\.(?:skip|skipIf|only|todo|fixme|failing|fails)\b|` +
			`(?:t|b|f|this|self|pytest|ctx)\.(?:[Ss]kip\w*|xfail)\(|(?:it|test|describe|t\.test)\b.*\b(?:skip|todo): *[^f ]|(?:skip|pending)(?:$|[ (]["'])|` +
			`(?:@|pytestmark *=.*)(?:[\w.]+\.)?(?:skip\w*|xfail|expectedFailure|Disabled|Ignore)\b|raise (?:unittest\.)?SkipTest|` +
			`\[(?:Ignore|Explicit)\b|\[(?:Fact|Theory)\b.*\bSkip *=|#\[ignore\b|//go:build .*\b(?:ignore|never))`)
	})
)

// countTests counts the tests that a file defines, and the marks that keep some from running.
func countTests(file *facts.File) (tests, skipped int) {
	if !file.IsTest && len(file.Tests) == 0 {
		return 0, 0
	}
	end := 0
	for line := range strings.Lines(file.Source) {
		end += len(line)
		line = strings.TrimLeft(line, " \t")
		at := end - len(line)
		inComment := len(file.CommentsIn(facts.Span{Start: at, End: at + 1})) > 0 && !strings.HasPrefix(line, "//go:build")
		if line = strings.TrimSpace(line); inComment || file.InString(at) {
			continue
		}
		if testMark().MatchString(line) {
			tests++
		}
		if skipMark().MatchString(line) {
			skipped++
		}
	}
	return tests, skipped
}
