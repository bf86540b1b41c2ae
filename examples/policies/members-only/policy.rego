# Only an organisation's signed-in members may use Iris in this repository.
package iris.policy

# Any server can have an organisation called acme, so the issuer must match too.
issuer := "https://iris.acme.example"

deny contains $"This repository is for Acme's members. Run `iris auth login --server {issuer}`." if {
	input.call.repository
	not is_member
}

is_member if {
	some organisation in input.organisations
	organisation.id == "acme"
	organisation.issuer == issuer
	organisation.signedIn
	input.licence.verification == "verified"
	input.now < input.licence.expiresAt
	is_vouched_for
}

# A licence file comes with keys of the user's choosing, unless the machine pins its issuer.
is_vouched_for if input.licence.method in {"server", "machine-token"}

is_vouched_for if input.machine.pinned
