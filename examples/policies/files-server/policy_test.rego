package iris.policy_test

import data.iris.policy

_denials(tool, path) := denials if {
	denials := count(policy.deny) with input.call as {"server": "files", "tool": tool, "arguments": {"path": path}}
}

test_docs_may_be_written if _denials("files__write_file", "/shop/docs/pay.md") == 0

test_source_may_only_be_read if {
	_denials("files__read_text_file", "/shop/src/pay.ts") == 0
	_denials("files__write_file", "/shop/src/pay.ts") == 1
	_denials("files__move_file", "/shop/docs/pay.md") == 1
}
