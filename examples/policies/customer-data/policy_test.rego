package iris.policy_test

import data.iris.policy

test_agents_do_not_see_customers if {
	"customers/**" in policy.withhold with input.call.agent as true
}

test_people_see_everything if {
	count(policy.withhold) == 0 with input.call.agent as false
}
