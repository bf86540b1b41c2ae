# No package's name leaves this machine. Checks still answer from the offline database, which may be updated.
package iris.policy

deny contains "Lookups are not allowed here. Use `iris deps db update`, and no consent." if {
	input.call.network
	input.call.tool != "iris_update_advisories"
	has_consent
}

has_consent if input.consent.saved == "granted"

has_consent if input.call.arguments.allow_network == true
