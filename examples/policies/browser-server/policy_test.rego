package iris.policy_test

import data.iris.policy

_denials(tool, arguments) := denials if {
	denials := count(policy.deny) with input.call as {"server": "browser", "tool": tool, "arguments": arguments}
}

test_loopback_opens if _denials("browser__browser_navigate", {"url": "http://127.0.0.1:8080/cart"}) == 0

test_nothing_else_does if {
	every url in ["https://shop.example", "http://localhost.shop.example", "http://127.0.0.1:80@shop.example", "file:///a"] {
		_denials("browser__browser_navigate", {"url": url}) == 1
	}
}

test_code_is_refused if _denials("browser__browser_evaluate", {"function": "() => 1"}) == 1
