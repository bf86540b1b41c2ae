# During a freeze agents may look and plan, and may not write. The dates are in freezes/data.json.
package iris.policy

in_force contains $"The {name} freeze lasts until {freeze.until}." if {
	some name, freeze in data.freezes
	now := time.parse_rfc3339_ns(input.now)
	time.parse_rfc3339_ns(freeze.from) <= now
	now < time.parse_rfc3339_ns(freeze.until)
}

deny contains message if {
	input.call.agent
	input.call.writes
	some message in in_force
}

warn contains message if {
	not input.call.writes
	input.call.tool in {"iris_fix_safe", "iris_refactor_plan"}
	some message in in_force
}
