package iris.policy_test

import data.iris.policy

acme := {"id": "acme", "issuer": "https://iris.acme.example", "signedIn": true}

member := {
	"now": "2030-01-01T12:00:00Z",
	"call": {"repository": true},
	"organisations": [acme],
	"licence": {"verification": "verified", "method": "server", "expiresAt": "2030-01-09T12:00:00Z"},
	"machine": {"pinned": false},
}

test_a_member_is_admitted if {
	count(policy.deny) == 0 with input as member
	count(policy.deny) == 0 with input as object.union(member, {"licence": {"method": "file"}, "machine": {"pinned": true}})
}

test_everyone_else_is_refused if {
	every change in [
		{"organisations": []},
		{"organisations": [object.union(acme, {"signedIn": false})]},
		{"organisations": [object.union(acme, {"issuer": "https://iris.other.example"})]},
		{"licence": {"verification": "revoked"}},
		{"licence": {"method": "file"}},
		{"now": "2030-01-10T12:00:00Z"},
	] {
		count(policy.deny) == 1 with input as object.union(member, change)
	}
}
