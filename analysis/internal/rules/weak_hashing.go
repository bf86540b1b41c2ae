package rules

import (
	"regexp"
	"strings"
)

var weakAlgorithm = regexp.MustCompile(`(?i)^(?:md[245]|sha-?1?)$`)

var weakHashing = smell("weak-hashing", func(p *pass) {
	const message = "MD5 and SHA-1 are broken, so this must not guard anything."
	for call := range p.callsTo(p.Vocabulary.WeakHashes) {
		if !strings.Contains(p.excerpt(call.Span), "usedforsecurity") {
			p.reportCall(call, message)
		}
	}
	for call, arguments := range p.callsTo(p.Vocabulary.Hashes) {
		if len(arguments) == 0 || strings.Contains(p.excerpt(call.Span), "usedforsecurity") {
			continue
		}
		if name := p.Follow(arguments[0]); name.IsString && weakAlgorithm.MatchString(p.Text(name.Span)) {
			p.reportCall(call, message)
		}
	}
})
