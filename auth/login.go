package auth

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/iris/iris/entitlement"
	"github.com/iris/iris/internal/text"
)

const (
	localIssuer = "urn:iris:local"
	localActive = 24 * time.Hour
	localGrace  = 7 * 24 * time.Hour
)

// LoginLocal signs in with a self-issued Pro licence, which renews itself from then on.
func (s *Store) LoginLocal() (claims entitlement.Claims, err error) {
	err = s.locked(func() error {
		claims, err = s.issueLocal()
		return err
	})
	return claims, err
}

// issueLocal signs with a key that it then drops, so there is no credential to keep safe.
func (s *Store) issueLocal() (entitlement.Claims, error) {
	t, err := s.readTrust()
	if err == nil {
		err = t.managed.admit(localIssuer)
	}
	if err != nil {
		return entitlement.Claims{}, err
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return entitlement.Claims{}, err
	}
	now := s.wall().Truncate(time.Second)
	claims := entitlement.Claims{
		Issuer: localIssuer, Subject: "local", Tier: entitlement.Pro,
		IssuedAt: now, RefreshBy: now.Add(localActive), ExpiresAt: now.Add(localActive + localGrace),
	}
	licence, err := entitlement.Sign(claims, private)
	if err != nil {
		return entitlement.Claims{}, err
	}
	return claims, s.adopt(signIn{Licence: licence, Issuer: localIssuer, Method: methodLocal, Keys: entitlement.Keys{entitlement.KeyID(public): public}})
}

// LoginFile signs in with the content of a licence file. The JWKS is needed, and used, only while
// no keys are trusted for the licence's issuer.
func (s *Store) LoginFile(licenceFile, jwks []byte) (claims entitlement.Claims, err error) {
	decoded, err := text.Decode(licenceFile)
	if err != nil {
		return claims, fmt.Errorf("the licence file cannot be read: %w", err)
	}
	// Mail programs wrap long lines.
	licence := strings.Join(strings.Fields(string(decoded)), "")
	err = s.locked(func() error {
		t, err := s.readTrust()
		if err != nil {
			return err
		}
		var keys entitlement.Keys
		claims, err = entitlement.Verify(licence, func(issuer string) (entitlement.Keys, error) {
			keys, err = t.keysForImport(issuer, jwks)
			return keys, err
		})
		if err != nil {
			return fmt.Errorf("the licence was not accepted: %w", err)
		}
		t.known.remember(claims, keys)
		if err := issuersFile.Write(s.home, t.known); err != nil {
			return err
		}
		return s.adopt(signIn{Licence: licence, Issuer: claims.Issuer, Method: methodFile})
	})
	return claims, err
}

func (t trust) keysForImport(issuer string, jwks []byte) (entitlement.Keys, error) {
	keys, err := t.keysOf(issuer)
	switch {
	case issuer == localIssuer:
		return nil, errors.New("a self-issued licence cannot be imported; run `iris auth login --local`")
	case err == nil || errors.Is(err, ErrPinned):
		return keys, err
	case t.managed.server != "":
		return nil, fmt.Errorf("%w by %s, so its keys must be given there and not on the command line", ErrPinned, t.managed.source)
	case jwks == nil:
		return nil, fmt.Errorf("%w; pass its JWKS with --issuer-keys", err)
	}
	if jwks, err = text.Decode(jwks); err == nil {
		err = json.Unmarshal(jwks, &keys)
	}
	if err != nil {
		return nil, fmt.Errorf("the issuer's key file cannot be read: %w", err)
	}
	return keys, nil
}

// adopt makes a verified licence the current one, and forgives a clock that once ran ahead.
func (s *Store) adopt(current signIn) error {
	if err := signInFile.Write(s.home, current); err != nil {
		return err
	}
	return clockFile.Write(s.home, clockMark{Wall: s.wall(), Guarded: s.wall()})
}

// Logout removes the licence. Remembered restrictions and trusted keys stay.
func (s *Store) Logout() error {
	return s.locked(func() error { return signInFile.Remove(s.home) })
}

// Forget drops an issuer's keys and remembered restrictions, and its licence if that is the current
// one. It calls record first, and changes nothing if that fails.
func (s *Store) Forget(issuer string, record func(issuer string) error) error {
	return s.locked(func() error {
		t, err := s.readTrust()
		if err != nil {
			return err
		}
		if t.managed.server != "" {
			return fmt.Errorf("%w by %s, so only its administrator can lift restrictions", ErrPinned, t.managed.source)
		}
		names := slices.Sorted(maps.Keys(t.known.ByName))
		at := slices.IndexFunc(names, func(name string) bool { return strings.TrimRight(name, "/") == strings.TrimRight(issuer, "/") })
		if at < 0 {
			return fmt.Errorf("nothing is remembered for %s; the issuers remembered are %q", issuer, names)
		}
		if err := record(names[at]); err != nil {
			return err
		}
		if current, _ := signInFile.Read(s.home); current.Issuer == names[at] {
			if err := signInFile.Remove(s.home); err != nil {
				return err
			}
		}
		delete(t.known.ByName, names[at])
		return issuersFile.Write(s.home, t.known)
	})
}
