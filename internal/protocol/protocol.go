// Package protocol is what iris and iris-server must agree on beyond the OAuth standards.
package protocol

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// The fixed names of the exchange.
const (
	ClientID     = "iris"
	MetadataPath = "/.well-known/oauth-authorization-server"
	DeviceGrant  = "urn:ietf:params:oauth:grant-type:device_code"
	RefreshGrant = "refresh_token"
	// MachineParameter names the asking machine in a device authorization request.
	MachineParameter = "device_name"
	// KeysParameter lists, in a token request, the only key ids that the client may trust.
	KeysParameter = "key_ids"

	InvalidGrant = "invalid_grant"
	// ReasonSignInAgain marks an invalid grant that has lapsed, as opposed to one that was revoked.
	ReasonSignInAgain = "sign_in_again"
)

// Metadata is the server's RFC 8414 document.
type Metadata struct {
	Issuer        string   `json:"issuer"`
	Device        string   `json:"device_authorization_endpoint"`
	Token         string   `json:"token_endpoint"`
	Revocation    string   `json:"revocation_endpoint"`
	JWKS          string   `json:"jwks_uri"`
	Grants        []string `json:"grant_types_supported"`
	ResponseTypes []string `json:"response_types_supported"`
	TokenAuth     []string `json:"token_endpoint_auth_methods_supported"`
	RevokeAuth    []string `json:"revocation_endpoint_auth_methods_supported"`
}

// A TokenReply is the token endpoint's answer, good or bad. The access token is the licence.
type TokenReply struct {
	Licence    string `json:"access_token,omitempty"`
	TokenType  string `json:"token_type,omitempty"`
	ExpiresIn  int64  `json:"expires_in,omitempty"`
	Credential string `json:"refresh_token,omitempty"`

	Error       string `json:"error,omitempty"`
	Description string `json:"error_description,omitempty"`
	Reason      string `json:"reason,omitempty"`
	// Restrictions is a Free licence sent with a refusal, so that the machine's remembered
	// restrictions can still follow the organisation's.
	Restrictions string `json:"restrictions,omitempty"`
}

// IsLoopback reports whether a host name or address is this machine's.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// SecureURL parses an address that credentials may be sent to: HTTPS, or plain HTTP on loopback.
func SecureURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		return nil, fmt.Errorf("%q is not an address such as https://iris.acme.example", address)
	case parsed.User != nil:
		return nil, fmt.Errorf("%s must not hold a user name or password", parsed.Redacted())
	case parsed.Scheme == "http" && !IsLoopback(parsed.Hostname()):
		return nil, fmt.Errorf("%s is plain HTTP, which is for loopback only; use https://", address)
	}
	return parsed, nil
}

// ServerURL returns a server's address in the one spelling that its licences give as their issuer.
func ServerURL(address string) (string, error) {
	parsed, err := SecureURL(strings.TrimRight(strings.TrimSpace(address), "/"))
	if err != nil {
		return "", err
	}
	if parsed.Path != "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return "", fmt.Errorf("%s must be a scheme and a host alone, with no path", address)
	}
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[parsed.Scheme]
	return parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPort), nil
}
