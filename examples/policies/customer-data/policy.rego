# Agents never see customers' records or credentials. A scan from above gives only their count.
package iris.policy

# A glob with no slash matches at any depth.
withhold contains glob if {
	input.call.agent
	some glob in ["customers/**", "test/fixtures/production/**", "*.pem", ".env*"]
}
