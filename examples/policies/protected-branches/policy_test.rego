package iris.policy_test

import data.iris.policy

on(branch, writes) := {"call": {"agent": true, "writes": writes}, "repository": {"branch": branch}}

test_shared_branches_are_closed if {
	count(policy.deny) == 1 with input as on("main", true)
	count(policy.deny) == 1 with input as on("release/2.1/hot", true)
}

test_other_branches_and_reading_are_open if {
	count(policy.deny) == 0 with input as on("fix/main", true)
	count(policy.deny) == 0 with input as on("main", false)
}
