package iris.policy_test

import data.iris.policy

by(client) := {"agent": true, "repository": true, "client": client}

test_an_approved_agent_is_admitted if {
	count(policy.deny) == 0 with input.call as by("codex-mcp-client")
}

test_another_or_a_nameless_one_is_refused if {
	policy.deny == {"Only these agents are approved here: claude-code, codex."} with input.call as by("other")
	count(policy.deny) == 1 with input.call as by("")
}
