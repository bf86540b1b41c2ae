# For an organisation's bundle: in its sensitive projects, an agent must name its session, so that an
# auditor can follow a task, and works on one file or folder at a time.
package iris.policy

is_sensitive if {
	input.call.agent
	input.call.repository
	some project in input.repository.projectIds
	project in {"billing", "identity"}
}

deny contains "Pass the ticket's id, such as PAY-123, as session_key." if {
	is_sensitive
	not regex.match(`^[A-Z]+-\d+$`, session_key)
}

deny contains "Fix one file or folder at a time here." if {
	is_sensitive
	input.call.writes
	input.call.scope == "workspace"
}

default session_key := ""

session_key := input.call.arguments.session_key if is_string(input.call.arguments.session_key)
