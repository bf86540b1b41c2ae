package rules

import (
	"regexp"
	"strings"
)

var (
	localAddress = regexp.MustCompile(`^(?:[\w+:]+://(?:\S+@)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/\S*)?|(?:localhost|127\.0\.0\.1):[1-9]\d*)$`)
	// With no port and no path, it is what code gives a URL parser that insists on a host.
	standIn = regexp.MustCompile(`^https?://[^:/]+/?$`)
	// On such a line the address is a default, a thing to compare with, or a base for parsing a path.
	notATarget = regexp.MustCompile(`(?i)\|\||\?\?|\bor\b|env|default|fallback|[=!]=|startswith|hasprefix|listen|flag\.|new URL\([^"'\x60]`)
)

var hardcodedLocalhost = smell("hardcoded-localhost", func(p *pass) {
	for _, span := range p.Strings {
		if text := p.Text(span); (strings.Contains(text, "localhost") || strings.Contains(text, "127.0.0.1")) &&
			localAddress.MatchString(text) && !standIn.MatchString(text) && !notATarget.MatchString(p.LineText(span.Start)) {
			p.report(span.Start, text, "This address works only on the developer's own machine.")
		}
	}
})
