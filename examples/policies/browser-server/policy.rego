# The server "browser" may be sent only to this machine, and may not be given code, which could go anywhere.
package iris.policy

deny contains "The browser may open only pages on this machine." if {
	input.call.server == "browser"
	url := input.call.arguments.url
	not regex.match(`^https?://(127\.0\.0\.1|localhost)(:\d+)?([/?#]|$)`, url)
}

deny contains "The browser may not be given code to run." if {
	input.call.server == "browser"
	regex.match(`__browser_(evaluate|run_code)`, input.call.tool)
}
