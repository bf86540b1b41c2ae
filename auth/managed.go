package auth

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/iris/iris/entitlement"
	"github.com/iris/iris/internal/state"
	"github.com/iris/iris/internal/text"
)

// ErrPinned marks what is refused because this machine accepts one issuer alone.
var ErrPinned = errors.New("the issuer is pinned")

// managed is what the machine's administrator has fixed.
type managed struct {
	// server is the one issuer accepted, or "".
	server        string
	keys          entitlement.Keys
	requireSignIn bool
	source        string
}

func (m managed) admit(issuer string) error {
	if m.server != "" && strings.TrimRight(issuer, "/") != m.server {
		return fmt.Errorf("%w to %s by %s, so a licence from %s is not accepted", ErrPinned, m.server, m.source, issuer)
	}
	return nil
}

func (s *Store) managedPath() string { return filepath.Join(s.managedDir, "managed.json") }

func (s *Store) readManaged() (managed, error) {
	raw, err := os.ReadFile(s.managedPath())
	if state.IsAbsent(err) {
		return managed{}, nil
	}
	var settings managed
	if err == nil {
		settings, err = parseManaged(raw)
	}
	if err != nil {
		return managed{}, fmt.Errorf("the managed settings %s cannot be read: %w", s.managedPath(), err)
	}
	settings.source = s.managedPath()
	return settings, nil
}

func parseManaged(raw []byte) (managed, error) {
	raw, err := text.Decode(raw)
	if err == nil {
		raw, err = hujson.Standardize(append(raw, '\n'))
	}
	if err != nil {
		return managed{}, err
	}
	var file struct {
		Schema        string           `json:"$schema"`
		Server        string           `json:"server"`
		IssuerKeys    entitlement.Keys `json:"issuerKeys"`
		RequireSignIn bool             `json:"requireSignIn"`
		MCPServers    json.RawMessage  `json:"mcpServers"`
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields() // a misspelt requirement must not pass for none
	if err := decoder.Decode(&file); err != nil {
		return managed{}, err
	}
	if file.Server == "" && len(file.IssuerKeys) > 0 {
		return managed{}, errors.New(`"issuerKeys" needs "server", the issuer that they belong to`)
	}
	return managed{server: strings.TrimRight(file.Server, "/"), keys: file.IssuerKeys, requireSignIn: file.RequireSignIn}, nil
}
