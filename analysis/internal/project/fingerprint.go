package project

import (
	"encoding/binary"
	"hash/fnv"
	"io"

	"github.com/iris/iris/analysis/internal/facts"
)

// A window is a run of tokens that starts a line. Its hash covers too many tokens to give any away.
type window struct {
	hash                uint64
	firstLine, lastLine uint32
}

const windowBytes = 16

// A Fingerprint is a file's windows, packed.
type Fingerprint []byte

func (f Fingerprint) len() int { return len(f) / windowBytes }

func (f Fingerprint) at(i int) window {
	raw := f[i*windowBytes:]
	return window{binary.LittleEndian.Uint64(raw), binary.LittleEndian.Uint32(raw[8:]), binary.LittleEndian.Uint32(raw[12:])}
}

type token struct {
	hash uint64
	line uint32
	// data counts the strings and numbers up to and including this token.
	data int
}

// FingerprintOf hashes the code inside functions, without its comments or layout. Imports, types and
// tables at the top level repeat for good reasons, and so do tests.
func FingerprintOf(file *facts.File, size int) Fingerprint {
	var packed Fingerprint
	lexer := lexer{file: file, comments: file.Comments, line: 1}
	for _, function := range file.Functions {
		if function.Outer == file.Top && function.Start >= lexer.at && !file.InTest(function.Start) {
			packed = appendWindows(packed, lexer.tokensOf(function.Span), size)
		}
	}
	return packed
}

func appendWindows(packed Fingerprint, tokens []token, size int) Fingerprint {
	const base, tokensPerDatum = 1099511628211, 4
	var hash, leaving uint64 = 0, 1
	for i, t := range tokens {
		if hash = hash*base + t.hash; i < size {
			leaving *= base
		} else {
			hash -= tokens[i-size].hash * leaving
		}
		first := i - size + 1
		if first < 0 || first > 0 && tokens[first-1].line == tokens[first].line || (t.data-tokens[first].data)*tokensPerDatum > size {
			continue
		}
		packed = binary.LittleEndian.AppendUint64(packed, hash)
		packed = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(packed, tokens[first].line), t.line)
	}
	return packed
}

// A lexer splits any language alike, into words, one-line strings and single marks. It only moves forward.
type lexer struct {
	file     *facts.File
	comments []facts.Span
	at       int
	line     uint32
}

func (l *lexer) tokensOf(span facts.Span) []token {
	var tokens []token
	source, data := l.file.Source[:span.End], 0
	for l.moveTo(span.Start); l.at < len(source); {
		c := source[l.at]
		switch {
		case len(l.comments) > 0 && l.comments[0].Start <= l.at:
			l.moveTo(l.comments[0].End)
			l.comments = l.comments[1:]
			continue
		case c == '\n':
			l.line++
			fallthrough
		case c <= ' ':
			l.at++
			continue
		case c == '"' || c == '\'' || '0' <= c && c <= '9':
			data++
		}
		end, hash := tokenEnd(source, l.at), fnv.New64a()
		_, _ = io.WriteString(hash, source[l.at:end])
		tokens, l.at = append(tokens, token{hash.Sum64(), l.line, data}), end
	}
	return tokens
}

func (l *lexer) moveTo(offset int) {
	if offset > l.at {
		l.at, l.line = offset, uint32(l.file.Line(offset))
	}
}

func tokenEnd(source string, start int) int {
	end := start + 1
	if quote := source[start]; quote == '"' || quote == '\'' {
		for end < len(source) && source[end] != '\n' && (source[end-1] != quote || end == start+1 || source[end-2] == '\\') {
			end++
		}
		return end
	}
	for facts.IsWordByte(source[start]) && end < len(source) && facts.IsWordByte(source[end]) {
		end++
	}
	return end
}
