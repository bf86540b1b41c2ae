# METADATA
# description: Other MCP servers. No path can be hidden from one, and none can be kept offline.
package iris.servers

# METADATA
# description: The call is to another server's tool.
fronted if not object.get(input.call, "server", "") in {"", "iris"}

# METADATA
# description: A server is refused wherever it could reach what Iris's own tools may not.
exposure := _exposures[0] if fronted

_exposures := array.flatten([
	[_reads(layer.source) | input.call.repository; some layer in input.layers; layer.withhold != []],
	[_reads(_below) | input.call.repository; input.repository.below.withheld],
	[_writes(layer.source) | input.call.writes; some layer in input.layers; layer.readOnly != []],
	[_writes(_below) | input.call.writes; input.repository.below.readOnly],
])

_below := "a folder below the root"

_reads(source) := _denied(source, "reading the repository, of which Iris must withhold some", "repository")

_writes(source) := _denied(source, "writing, and Iris cannot keep it off what is read-only here", "writes")

_denied(source, why, key) := {
	"code": "POLICY_DENIED",
	"message": sprintf("The server %s counts as %s.", [input.call.server, why]),
	"remedy": sprintf(
		`Do not work around it. If that is not true of the server, a person can set "%s": false in its entry.`,
		[key],
	),
	"source": source,
}

# METADATA
# description: A server that uses the network needs a person's consent for itself, which no argument can give.
no_consent := {
	"code": _without[input.consent.saved].code,
	"message": sprintf(
		"The server %s may use the network, and %s. Iris cannot see what it sends, or where.",
		[input.call.server, _without[input.consent.saved].because],
	),
	"remedy": sprintf("A person can allow it with `iris servers --allow-network %s`.", [input.call.server]),
	"disclosure": input.consent.disclosure,
} if {
	fronted
	input.call.network
}

_without := {
	"none": {"code": "NETWORK_CONSENT_REQUIRED", "because": "nobody has allowed that"},
	"revoked": {"code": "NETWORK_DISABLED", "because": "that has been revoked"},
}
