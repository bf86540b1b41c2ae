// Package auth keeps this machine's sign-in: the licence, the keys trusted for each issuer, the
// restrictions that outlast a sign-in, and a clock that cannot be set back. It gathers facts and
// decides nothing about calls.
package auth

import (
	"cmp"
	"os"
	"sync/atomic"
	"time"

	"github.com/iris/iris/internal/state"
)

// Options say where a Store looks. Only Home is needed.
type Options struct {
	// Home is the state folder.
	Home string
	// ManagedDir holds managed.json. It defaults to the platform's folder.
	ManagedDir string
	// Now defaults to time.Now.
	Now func() time.Time
	// Getenv finds IRIS_LICENCE_TOKEN, IRIS_SERVER, IRIS_KEYRING and where lookups go. It defaults to os.Getenv.
	Getenv func(string) string
	// AuditHead, if set, gives the checkpoint of the audit log that is sent with each refresh.
	AuditHead func() string
}

// A Store reads the state folder afresh on every use, so a sign-in by one process reaches all others.
type Store struct {
	home            state.Dir
	managedDir      string
	now             func() time.Time
	getenv          func(string) string
	auditHead       func() string
	refreshInterval time.Duration
	lastVerified    *atomic.Pointer[verified]
}

// Open returns the Store for a state folder. Nothing is created until there is something to keep.
func Open(options Options) *Store {
	s := &Store{
		home: state.Dir(options.Home), managedDir: cmp.Or(options.ManagedDir, platformManagedDir()),
		now: options.Now, getenv: options.Getenv, auditHead: options.AuditHead, refreshInterval: refreshInterval,
		lastVerified: new(atomic.Pointer[verified]),
	}
	if s.getenv == nil {
		s.getenv = os.Getenv
	}
	if s.auditHead == nil {
		s.auditHead = func() string { return "" }
	}
	if s.now == nil {
		s.now = time.Now
	}
	return s
}

// Home is the state folder.
func (s *Store) Home() string { return string(s.home) }

// Getenv is that of the Options.
func (s *Store) Getenv(name string) string { return s.getenv(name) }

// locked runs a change to the sign-in files with other processes shut out.
func (s *Store) locked(change func() error) error {
	unlock, err := s.home.Lock("auth.lock")
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}
