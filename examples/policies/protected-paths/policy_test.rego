package iris.policy_test

import data.iris.policy

edit(path) := {"agent": true, "writes": true, "path": path}

test_a_named_migration_is_refused if {
	policy.deny == {"db/migrations is changed only by its own tools."} with input.call as edit("DB/migrations/1.py")
}

test_a_fix_of_everything_goes_around_them if {
	count(policy.deny) == 0 with input.call as edit(".")
	policy.read_only == {"db/migrations", "src/generated"} with input.call as edit(".")
}

test_a_like_named_folder_is_free if {
	count(policy.deny) == 0 with input.call as edit("db/migrations-notes/a.py")
}
