# Agents may read migrations and generated code, and may not fix them.
package iris.policy

protected := ["db/migrations", "src/generated"]

# This keeps a fix of a whole folder off them, in any letter case.
read_only contains folder if {
	input.call.agent
	some folder in protected
}

# This tells an agent that names one why.
deny contains $"{folder} is changed only by its own tools." if {
	input.call.agent
	input.call.writes
	some folder in protected
	startswith($"{lower(input.call.path)}/", $"{folder}/")
}
