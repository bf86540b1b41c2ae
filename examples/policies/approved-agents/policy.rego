# Only the agents that the organisation has a contract for may read code.
# A client gives its own name, so this stops mistakes and not deceit.
package iris.policy

approved := {"claude-code", "codex"}

deny contains $"Only these agents are approved here: {concat(", ", approved)}." if {
	input.call.agent
	input.call.repository
	not strings.any_prefix_match(lower(input.call.client), approved)
}
