package iris.policy_test

import data.iris.policy

fix(now, writes) := {"now": now, "call": {"tool": "iris_fix_safe", "agent": true, "writes": writes}}

test_a_write_in_the_freeze_is_refused if {
	policy.deny == {"The year-end freeze lasts until 2031-01-03T00:00:00Z."} with input as fix("2030-12-20T00:00:00Z", true)
}

test_a_preview_is_warned if {
	count(policy.deny) == 0 with input as fix("2030-12-24T09:00:00Z", false)
	count(policy.warn) == 1 with input as fix("2030-12-24T09:00:00Z", false)
}

test_it_ends_on_time if {
	count(policy.deny) == 0 with input as fix("2031-01-03T00:00:00Z", true)
}
