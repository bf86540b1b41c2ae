package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/iris/iris/internal/protocol"
)

// An Approval is what a person needs in order to approve this machine, from any browser.
type Approval struct {
	Code string
	// URL asks for the code, and CompleteURL has it filled in.
	URL, CompleteURL string
}

// LoginServer signs in by the OAuth device flow. It calls show once, and then waits for the approval.
func (s *Store) LoginServer(ctx context.Context, server string, show func(Approval)) error {
	server, err := protocol.ServerURL(server)
	if err != nil {
		return err
	}
	t, err := s.readTrust()
	if err == nil {
		err = t.managed.admit(server)
	}
	if err != nil {
		return err
	}
	// Found out now, a locked keyring does not waste the approval or a one-time invitation.
	if _, err := s.useKeyring(ctx, func() (string, error) { return "", nil }); err != nil && !errors.Is(err, errNoKeyring) {
		return keyringAdvice(err)
	}
	r, err := discover(ctx, server)
	if err != nil {
		return err
	}
	token, err := r.deviceFlow(ctx, t, show)
	if err != nil {
		return err
	}
	claims, keys, err := r.verify(ctx, token.AccessToken, t)
	if err != nil {
		return err
	}
	next := signIn{Licence: token.AccessToken, Issuer: r.Issuer, Method: methodServer, ID: rand.Text()}
	if err := s.keepCredential(ctx, &next, token.RefreshToken); err != nil {
		return errors.Join(keyringAdvice(err), r.revoke(ctx, token.RefreshToken))
	}
	missing := s.fetchBundles(ctx, r, token.RefreshToken, claims)
	return cmp.Or(s.replace(ctx, func() error {
		if err := s.updateIssuers(func(known *issuers) {
			known.Server = r.Issuer
			known.replace(claims, keys)
		}); err != nil {
			return err
		}
		return s.adopt(signInFile, next)
	}), missing)
}

func keyringAdvice(err error) error {
	return fmt.Errorf("%w; unlock it, or set IRIS_KEYRING=off to keep the credential in a private file", err)
}

func (r remote) deviceFlow(ctx context.Context, t trust, show func(Approval)) (*oauth2.Token, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, httpClient)
	config := oauth2.Config{ClientID: protocol.ClientID, Endpoint: oauth2.Endpoint{DeviceAuthURL: r.Device, TokenURL: r.Token, AuthStyle: oauth2.AuthStyleInParams}}
	machine, _ := os.Hostname()
	pending, err := config.DeviceAuth(ctx, oauth2.SetAuthURLParam(protocol.MachineParameter, machine))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, fmt.Errorf("%s would not start a sign-in: %s %s", r.Issuer, refusal.Response.Status, refusal.ErrorDescription)
	}
	if err != nil {
		return nil, err
	}
	if pending.VerificationURIComplete == "" {
		pending.VerificationURIComplete = pending.VerificationURI
	}
	// One of these is about to be handed to a browser.
	if !strings.HasPrefix(pending.VerificationURI, r.Issuer+"/") || !strings.HasPrefix(pending.VerificationURIComplete, r.Issuer+"/") || pending.Expiry.IsZero() {
		return nil, fmt.Errorf("%s sent a sign-in that has no end, or whose page is not its own", r.Issuer)
	}
	show(Approval{Code: pending.UserCode, URL: pending.VerificationURI, CompleteURL: pending.VerificationURIComplete})
	for {
		token, err := config.DeviceAccessToken(ctx, pending, oauth2.SetAuthURLParam(protocol.KeysParameter, t.fixedKeyIDs()))
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		switch {
		case err == nil && token.RefreshToken == "":
			return nil, fmt.Errorf("%s sent no credential to refresh the licence with", r.Issuer)
		case err == nil || ctx.Err() != nil:
			return token, err
		case time.Now().After(pending.Expiry) || refused && refusal.ErrorCode == "expired_token":
			return nil, errors.New("the code expired before it was approved; run `iris auth login` again")
		case refused && refusal.ErrorCode == "access_denied":
			return nil, errors.New("the sign-in was denied on the approval page")
		case refused && refusal.Response.StatusCode == http.StatusBadRequest:
			return nil, fmt.Errorf("%s ended the sign-in (%s); run `iris auth login` again", r.Issuer, refusal.ErrorCode)
		}
		// Anything else, such as a restart of the server, may pass while the code lasts.
	}
}
