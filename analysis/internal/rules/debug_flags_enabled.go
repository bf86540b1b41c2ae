package rules

import (
	"regexp"
	"strings"
)

var debugFlag = regexp.MustCompile(`(?i)^(?:is_?|enable_?|app_)?debug(?:_?(?:mode|enabled))?$`)

// debugFlagsEnabled leaves out a flag that is set in a branch, since something then chose it.
var debugFlagsEnabled = smell("debug-flags-enabled", func(p *pass) {
	for _, a := range p.Assignments {
		if !a.Guarded && a.At.End-a.At.Start == len("true") && strings.EqualFold(p.Text(a.At), "true") && debugFlag.MatchString(a.Name) {
			p.report(a.At.Start, a.Name, "%s is switched on in the source.", a.Name)
		}
	}
	for _, at := range p.Breakpoints {
		p.report(at, "debugger", "A breakpoint was left in.")
	}
})
