// Package entitlement signs and verifies Iris licences. It does no I/O and reads no clock:
// whether a verified licence is active, in grace or expired is for the policy to say.
package entitlement

import (
	"errors"
	"fmt"
	"time"
)

// The tiers that a licence can name.
const (
	Free = "free"
	Pro  = "pro"
)

// Claims is what a licence says.
type Claims struct {
	Issuer  string
	Subject string
	Email   string
	// A licence is active until RefreshBy, and in grace from then until ExpiresAt.
	IssuedAt, RefreshBy, ExpiresAt time.Time
	Tier                           string
	UpgradeURL                     string
	Organisations                  []Organisation
}

// An Organisation is one that the subject belongs to, with its restrictions.
type Organisation struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// AgentHandoff is "allow", "off_for_projects" or "off_on_machines".
	AgentHandoff string `json:"agentHandoff"`
	// Policy is the digest of the organisation's policy bundle, if it has one.
	Policy string `json:"policy,omitempty"`
	// CollectsAudit has its members upload the audit records of its projects.
	CollectsAudit bool      `json:"collectsAudit,omitempty"`
	Projects      []Project `json:"projects,omitempty"`
}

// A Project is matched to folders by their teamProjectId.
type Project struct {
	ID string `json:"id"`
	// AgentHandoff restricts the project when it is present and false.
	AgentHandoff *bool `json:"agentHandoff,omitempty"`
}

// lastYear is the last that RFC 3339 can write.
const lastYear = 9999

func (c Claims) validate() error {
	if c.Issuer == "" || c.Subject == "" {
		return errors.New("it names no issuer or no subject")
	}
	if c.Tier != Free && c.Tier != Pro {
		return fmt.Errorf("its tier %q is neither %q nor %q", c.Tier, Free, Pro)
	}
	for _, moment := range []time.Time{c.IssuedAt, c.RefreshBy, c.ExpiresAt} {
		if moment.Unix() <= 0 || moment.Year() > lastYear {
			return errors.New("its iat, refresh_by and exp must each be a time in seconds since 1970")
		}
	}
	return nil
}
