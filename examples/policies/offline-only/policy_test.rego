package iris.policy_test

import data.iris.policy

lookup(tool, saved, flag) := {
	"call": {"tool": tool, "network": true, "arguments": {"allow_network": flag}},
	"consent": {"saved": saved},
}

test_either_consent_is_refused if {
	count(policy.deny) == 1 with input as lookup("iris_check_package", "granted", false)
	count(policy.deny) == 1 with input as lookup("iris_check_dependency", "none", true)
}

test_local_checks_and_updates_go_on if {
	count(policy.deny) == 0 with input as lookup("iris_check_package", "none", false)
	count(policy.deny) == 0 with input as lookup("iris_update_advisories", "none", true)
}
