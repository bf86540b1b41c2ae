package auth

import (
	"fmt"
	"time"

	"github.com/iris/iris/entitlement"
	"github.com/iris/iris/internal/state"
)

// issuers is what outlasts a sign-in, by issuer.
type issuers struct {
	ByName map[string]issuer `json:"issuers"`
	// Server is the last that was signed in to.
	Server string `json:"server,omitempty"`
}

type issuer struct {
	Keys entitlement.Keys `json:"keys"`
	// Members holds each subject's organisations, from the newest licence seen for it.
	Members map[string]member `json:"members,omitempty"`
}

type member struct {
	IssuedAt      time.Time                  `json:"issuedAt"`
	Organisations []entitlement.Organisation `json:"orgs"`
}

var issuersFile = state.File[issuers]{Name: "issuers.json", Version: 1}

func (s *Store) readIssuers() (issuers, error) {
	known, err := issuersFile.Read(s.home)
	if known.ByName == nil {
		known.ByName = map[string]issuer{}
	}
	return known, err
}

func (s *Store) updateIssuers(update func(*issuers)) error {
	known, err := s.readIssuers()
	if err != nil {
		return err
	}
	update(&known)
	s.dropOldBundles(known)
	return issuersFile.Write(s.home, known)
}

// replace pins an issuer's keys, and takes the licence's restrictions in place of its subject's last.
func (known issuers) replace(claims entitlement.Claims, keys entitlement.Keys) {
	members := known.ByName[claims.Issuer].Members
	if members == nil {
		members = map[string]member{}
	}
	members[claims.Subject] = member{IssuedAt: claims.IssuedAt, Organisations: claims.Organisations}
	known.ByName[claims.Issuer] = issuer{Keys: keys, Members: members}
}

// trust is everything that says which keys may sign for an issuer.
type trust struct {
	managed managed
	known   issuers
}

func (s *Store) readTrust() (trust, error) {
	settings, err := s.readManaged()
	if err != nil {
		return trust{}, err
	}
	known, err := s.readIssuers()
	return trust{managed: settings, known: known}, err
}

// keysOf returns the keys that a stored licence of the issuer must be signed with.
func (t trust) keysOf(name string) (entitlement.Keys, error) {
	if err := t.managed.admit(name); err != nil {
		return nil, err
	}
	if len(t.managed.keys) > 0 {
		return t.managed.keys, nil
	}
	if keys := t.known.ByName[name].Keys; len(keys) > 0 {
		return keys, nil
	}
	return nil, fmt.Errorf("no keys are trusted for its issuer %s", name)
}
