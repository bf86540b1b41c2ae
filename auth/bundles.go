package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/iris/iris/entitlement"
	"github.com/iris/iris/internal/protocol"
	"github.com/iris/iris/internal/state"
)

func (s *Store) bundles() state.Dir { return state.Dir(s.home.Path("policies")) }

// bundleName keeps a licence's text from naming any other file.
func bundleName(digest string) string {
	return url.QueryEscape(strings.TrimPrefix(digest, "sha256:")) + ".json"
}

// PolicyBundle returns the organisation's policy that a licence names by its digest, if this machine's
// copy is there and unaltered.
func (s *Store) PolicyBundle(digest string) ([]byte, error) {
	bundle, err := os.ReadFile(s.bundles().Path(bundleName(digest)))
	switch {
	case state.IsAbsent(err):
		return nil, errors.New("its bundle is missing from this machine")
	case err == nil && protocol.BundleDigest(bundle) != digest:
		return nil, errors.New("its bundle on this machine is not the one that the licence names")
	}
	return bundle, err
}

// keepBundle stores one that the licence names, and passes over any other.
func (s *Store) keepBundle(claims entitlement.Claims, bundle []byte) error {
	digest := protocol.BundleDigest(bundle)
	if !slices.ContainsFunc(claims.Organisations, func(org entitlement.Organisation) bool { return org.Policy == digest }) {
		return nil
	}
	return s.bundles().WriteDurable(bundleName(digest), bundle)
}

// importBundles takes those that follow the licence in a licence file.
func (s *Store) importBundles(claims entitlement.Claims, encoded []string) error {
	for _, each := range encoded {
		bundle, _ := base64.RawURLEncoding.DecodeString(each) // what is damaged has another digest
		if err := s.keepBundle(claims, bundle); err != nil {
			return err
		}
	}
	return nil
}

// fetchBundles runs before a licence is adopted, so that no call falls between the two.
func (s *Store) fetchBundles(ctx context.Context, r remote, credential string, claims entitlement.Claims) (failed error) {
	for _, org := range claims.Organisations {
		if _, err := s.PolicyBundle(org.Policy); org.Policy == "" || err == nil {
			continue
		}
		var reply protocol.BundleReply
		_, err := request(ctx, r.Issuer+protocol.BundlePath, url.Values{protocol.CredentialParameter: {credential}, "digest": {org.Policy}}, &reply, http.StatusOK)
		if err == nil && protocol.BundleDigest(reply.Bundle) != org.Policy {
			err = errors.New("it is not the one that the licence names")
		}
		if err == nil {
			err = s.keepBundle(claims, reply.Bundle)
		}
		if err != nil {
			failed = fmt.Errorf("%w: that of %s: %w", ErrPolicyMissing, org.ID, err)
		}
	}
	return failed
}

// ErrPolicyMissing marks a sign-in or a refresh that took place, though a policy that it names did not arrive.
var ErrPolicyMissing = errors.New("the licence is in place, but calls are refused until `iris auth refresh` has fetched its policy")

// dropOldBundles leaves a new one, which another process may be about to adopt a licence for.
func (s *Store) dropOldBundles(known issuers) {
	named := map[string]bool{}
	current, _ := s.current()
	claims, _ := current.verify(trust{known: known})
	for _, m := range memberships(claims, known) {
		named[bundleName(m.Policy)] = true
	}
	entries, _ := os.ReadDir(string(s.bundles()))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !named[entry.Name()] && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(s.bundles().Path(entry.Name()))
		}
	}
}
