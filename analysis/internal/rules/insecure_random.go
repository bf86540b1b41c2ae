package rules

import "regexp"

var securityWord = regexp.MustCompile(`(?i:token|secret|passw(?:or)?d|passphrase|nonce|csrf|session_?(?:id|key)|api_?key|(?:reset|verification|auth)_?code)|` +
	`(?:\b|_)(?:otp|salt|OTP|SALT)(?:\b|_)|Otp|Salt\b`)

// insecureRandom needs a security use, which it reads from the name that the value or its function is given.
var insecureRandom = smell("insecure-random", func(p *pass) {
	lastLine := 0
	for call := range p.callsTo(p.Vocabulary.Random) {
		purpose := call.Function.Name
		for _, assignment := range p.Assignments {
			if assignment.At.Contains(call.Start) && assignment.At.Start >= call.Function.Start {
				purpose += " " + assignment.Name
			}
		}
		if line := p.Line(call.Start); line != lastLine && securityWord.MatchString(purpose) {
			lastLine = line
			p.reportCall(call, "%s is predictable, and is used here for something secret.", call.Callee)
		}
	}
})
