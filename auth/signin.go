package auth

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"

	"github.com/iris/iris/entitlement"
	"github.com/iris/iris/internal/state"
)

// The ways to sign in.
const (
	methodLocal   = "local"
	methodFile    = "file"
	methodServer  = "server"
	methodMachine = "machine-token"
)

// signIn is the current licence and how it came.
type signIn struct {
	Licence string `json:"licence"`
	Issuer  string `json:"issuer"`
	Method  string `json:"method"`
	// Keys is set for a self-issued licence alone, which has no issuer to ask.
	Keys entitlement.Keys `json:"keys,omitempty"`
	// ID tells one sign-in to a server from the next. Credential is set where no keyring holds it.
	ID         string `json:"id,omitempty"`
	Credential string `json:"credential,omitempty"`
	// Problem is why the last refresh failed. Revoked says that the issuer's answer was definite.
	Problem string `json:"problem,omitempty"`
	Revoked bool   `json:"revoked,omitempty"`
}

var signInFile = state.File[signIn]{Name: "licence.json", Version: 1}

func (current signIn) refreshable() bool {
	return current.Method == methodServer || current.Method == methodMachine
}

func (s *Store) machineToken() string {
	return strings.TrimSpace(cmp.Or(s.getenv("IRIS_LICENCE_TOKEN"), s.getenv("IRIS_LICENSE_TOKEN")))
}

// currentFile gives a machine token a file of its own, so that it outranks a person's sign-in
// without disturbing it. The token itself is never stored.
func (s *Store) currentFile() state.File[signIn] {
	file := signInFile
	if token := s.machineToken(); token != "" {
		digest := sha256.Sum256([]byte(s.getenv("IRIS_SERVER") + " " + token))
		file.Name = fmt.Sprintf("machine-%x.json", digest[:8])
	}
	return file
}

func (s *Store) current() (signIn, error) {
	current, err := s.currentFile().Read(s.home)
	if s.machineToken() != "" {
		current.Method, err = methodMachine, nil // a damaged copy is simply fetched again
	}
	return current, err
}

// adopt makes a verified licence the current one, and forgives a clock that once ran ahead.
func (s *Store) adopt(file state.File[signIn], current signIn) error {
	if err := file.Write(s.home, current); err != nil {
		return err
	}
	return clockFile.Write(s.home, clockMark{Wall: s.wall(), Guarded: s.wall()})
}

func (current signIn) keysOf(t trust, issuer string) (entitlement.Keys, error) {
	if issuer == localIssuer {
		return current.Keys, t.managed.admit(issuer)
	}
	return t.keysOf(issuer)
}

func (current signIn) verify(t trust) (entitlement.Claims, error) {
	return entitlement.Verify(current.Licence, func(issuer string) (entitlement.Keys, error) { return current.keysOf(t, issuer) })
}

// verified is a licence whose signature held under some keys.
type verified struct {
	licence string
	keys    entitlement.Keys
	claims  entitlement.Claims
}

// verifyOnce spares each call the arithmetic of a signature. Which keys are trusted is still asked every time.
func (s *Store) verifyOnce(current signIn, t trust) (entitlement.Claims, error) {
	if last := s.lastVerified.Load(); last != nil && last.licence == current.Licence {
		if keys, err := current.keysOf(t, last.claims.Issuer); err == nil && reflect.DeepEqual(keys, last.keys) {
			return last.claims, nil
		}
	}
	claims, err := current.verify(t)
	if err == nil {
		keys, _ := current.keysOf(t, claims.Issuer) // it has just given them
		s.lastVerified.Store(&verified{current.Licence, keys, claims})
	}
	return claims, err
}
