package iris.policy_test

import data.iris.policy

inside(project, call) := {
	"repository": {"projectIds": [project]},
	"call": object.union({"agent": true, "repository": true, "arguments": {"session_key": "PAY-1"}}, call),
}

test_a_ticket_is_needed if {
	count(policy.deny) == 0 with input as inside("billing", {})
	count(policy.deny) == 1 with input as inside("billing", {"arguments": {"session_key": null}})
}

test_no_fix_of_everything if {
	policy.deny == {"Fix one file or folder at a time here."} with input as inside("identity", {"writes": true, "scope": "workspace"})
}

test_other_projects_are_free if {
	count(policy.deny) == 0 with input as inside("website", {"arguments": {"session_key": null}})
}
