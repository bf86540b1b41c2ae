# Agents write only on a branch of their own, so that each edit goes through review.
package iris.policy

deny contains $"Agents may not write on {input.repository.branch}. Create a branch first." if {
	input.call.agent
	input.call.writes
	glob.match("{main,master,release/**}", ["/"], input.repository.branch)
}
