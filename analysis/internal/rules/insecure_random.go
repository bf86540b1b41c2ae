package rules

import (
	"regexp"
	"slices"
	"strings"
)

var securityWord = regexp.MustCompile(`(?i:token|secret|passw(?:or)?d|passphrase|nonce|csrf|session_?(?:id|key)|api_?key|(?:reset|verification|auth)_?code)|` +
	`(?:\b|_)(?:otp|salt|OTP|SALT)(?:\b|_)|Otp|Salt\b`)

var (
	// A function that makes its value is named for it, or with a verb of making.
	makerName = regexp.MustCompile(`(?i)^_?(?:gen|make|new|create|rand|get|issue|build|session|reset|csrf|token$|nonce$|salt$|otp$|password$)`)
	// The tokens of a lexer or a language model.
	wordToken = regexp.MustCompile(`(?i)(?:next|prev|current|last|num|max)_?token|tokens|tokeni[sz]|token_?(?:id|count|index)`)
)

func isSecurityName(name string) bool {
	return securityWord.MatchString(name) && !wordToken.MatchString(name)
}

// insecureRandom needs a security use, which it reads from the name that the value or its function is given.
var insecureRandom = smell("insecure-random", func(p *pass) {
	lastLine := 0
	for call := range p.callsTo(p.Vocabulary.Random) {
		var purposes []string
		if makerName.MatchString(call.Function.Name) {
			purposes = append(purposes, call.Function.Name)
		}
		for _, assignment := range p.Assignments {
			if assignment.At.Contains(call.Start) && assignment.At.Start > call.Function.Start {
				purposes = append(purposes, assignment.Name)
			}
		}
		if line := p.Line(call.Start); line != lastLine && !strings.Contains(strings.ToLower(call.Method), "seed") && slices.ContainsFunc(purposes, isSecurityName) {
			lastLine = line
			p.reportCall(call, "%s is predictable, and is used here for something secret.", call.Callee)
		}
	}
})
