# During a freeze agents may look and plan, and may not write. The dates are in freezes/data.json.
package iris.policy

# Times are RFC 3339 in UTC, so they compare as text.
in_force contains $"The {name} freeze lasts until {freeze.until}." if {
	some name, freeze in data.freezes
	freeze.from <= input.now
	input.now < freeze.until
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
