package rules

import (
	"regexp"
	"strings"
)

var anyUsage = rule{"any-usage", func(p *pass) {
	for _, at := range p.AnyTypes {
		if !p.InTest(at) {
			p.report(at, p.LineText(at), "The type any turns type checking off here.")
		}
	}
}}

var checkerDirective = regexp.MustCompile(`^/[/*]+\s*(@ts-(?:ignore|nocheck))\b`)

var tsIgnore = rule{"ts-ignore", func(p *pass) {
	for _, comment := range p.Comments {
		if text := p.Text(comment); strings.Contains(text, "@ts-") {
			if groups := checkerDirective.FindStringSubmatch(text); groups != nil {
				p.report(comment.Start, groups[1], "%s hides type errors.", groups[1])
			}
		}
	}
}}
