// Package secret finds credentials in text and masks them.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// longestSecret bounds the text that one pattern may look at, so that a search stays linear.
const longestSecret = 16 << 10

// A Match is a credential at text[Start:End].
type Match struct {
	Kind       string
	Start, End int
	// Origin is where its format starts, which for a private key is the header line.
	Origin int
}

// Find returns the credentials of known formats in text, in order, leaving out placeholders.
func Find(text string) []Match {
	return slices.DeleteFunc(findShapes(text), func(m Match) bool {
		value := text[m.Start:m.End]
		switch m.Kind {
		case privateKey:
			return false
		case urlPassword:
			return !looksChosen(value)
		default:
			return isPlaceholder(value)
		}
	})
}

// findShapes returns everything that has a credential's shape, in order and without overlaps.
func findShapes(text string) []Match {
	var found []Match
	for _, f := range formats {
		for _, prefix := range f.prefixes {
			found = f.appendMatches(found, text, prefix)
		}
	}
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	distinct := found[:0]
	for _, m := range found {
		if last := len(distinct) - 1; last >= 0 && m.Start < distinct[last].End {
			distinct[last].End = max(distinct[last].End, m.End)
		} else {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

func (f format) appendMatches(found []Match, text, prefix string) []Match {
	for from := 0; ; {
		offset := strings.Index(text[from:], prefix)
		if offset < 0 {
			return found
		}
		at := from + offset
		from = at + len(prefix)
		if !f.midWord && continuesWord(text, at) {
			continue
		}
		span := f.pattern().FindStringSubmatchIndex(text[at:min(len(text), at+longestSecret)])
		if span == nil {
			continue
		}
		start, end := span[len(span)-2], span[len(span)-1]
		found = append(found, Match{Kind: f.name, Start: at + start, End: at + end, Origin: at})
		from = at + end
	}
}

// continuesWord reports whether text[at] follows a letter or digit, other than that of an escape such as \n.
func continuesWord(text string, at int) bool {
	return at > 0 && (isLetter(text[at-1]) || isDigit(text[at-1])) && (at < 2 || text[at-2] != '\\')
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
