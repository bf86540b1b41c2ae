// Package status is the shape of iris_status's result, which the gateway fills and the CLI shows.
package status

import (
	"time"

	"github.com/iris/iris/internal/upstream"
	"github.com/iris/iris/policy"
)

// Allowed stands in Report.Tools where no refusal's code does.
const Allowed = "allowed"

// A Report says where a caller stands.
type Report struct {
	Version       string         `json:"version"`
	Root          string         `json:"root"`
	RootSource    string         `json:"rootSource"`
	Licence       Licence        `json:"licence"`
	Organisations []Organisation `json:"organisations"`
	// Policies are the administrators' that apply where the caller stands.
	Policies       []Policy `json:"policies"`
	NetworkConsent string   `json:"networkConsent"`
	// Servers are the others that Iris fronts.
	Servers []upstream.Health `json:"servers,omitempty"`
	// Tools gives, by tool and scope, what this caller would get at the root.
	Tools map[string]map[string]string `json:"tools"`
	// Refusals has the first refusal of each code in Tools.
	Refusals []*policy.Refusal `json:"refusals"`
	// AgentRefusal is what keeps an agent from even the Free repository tools here, or nil.
	AgentRefusal *policy.Refusal `json:"agentRefusal"`
}

// Licence is the sign-in and what it comes to.
type Licence struct {
	policy.Standing
	Reason       string    `json:"reason,omitempty"`
	Method       string    `json:"method,omitempty"`
	CredentialIn string    `json:"credentialIn,omitempty"`
	SelfIssued   bool      `json:"selfIssued"`
	Issuer       string    `json:"issuer,omitempty"`
	Subject      string    `json:"subject,omitempty"`
	Email        string    `json:"email,omitempty"`
	RefreshBy    time.Time `json:"refreshBy,omitzero"`
	ExpiresAt    time.Time `json:"expiresAt,omitzero"`
}

// An Organisation is one whose restrictions bind this machine.
type Organisation struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Issuer       string `json:"issuer"`
	SignedIn     bool   `json:"signedIn"`
	AgentHandoff string `json:"agentHandoff"`
	// RestrictedProjects are those whose own agentHandoff is false.
	RestrictedProjects []string `json:"restrictedProjects"`
	// Policy is the digest of its bundle. CollectsAudit says that this machine uploads the records of its projects.
	Policy        string `json:"policy,omitempty"`
	CollectsAudit bool   `json:"collectsAudit"`
}

// A Policy is one layer.
type Policy struct {
	Kind          string `json:"kind"`
	Source        string `json:"source"`
	Digest        string `json:"digest"`
	OnlyCommitted bool   `json:"onlyCommitted,omitempty"`
	Broken        bool   `json:"broken,omitempty"`
}
