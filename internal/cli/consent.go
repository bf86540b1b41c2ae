package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iris/iris/internal/agents"
	"github.com/iris/iris/internal/audit"
	"github.com/iris/iris/internal/preferences"
	"github.com/iris/iris/internal/state"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/text"
	"github.com/iris/iris/policy"
)

// seemsAnAgent holds with --agent, and where a known agent's variables are set.
func (a *app) seemsAnAgent() bool { return a.agent || agents.Guess(a.getenv) != "" }

// saveConsent allows lookups only once that is on the record. Nothing may stand in the way of revoking them.
func (a *app) saveConsent(granted bool) error {
	home := state.Dir(a.options.Home)
	if !granted {
		a.recordOrWarn(audit.Auth{Action: "revoke-network"})
		return preferences.SaveNetworkConsent(home, false)
	}
	if preferences.NetworkConsent(home) == "granted" {
		return nil
	}
	if err := a.record(audit.Auth{Action: "allow-network"}); err != nil {
		return refusedError{fmt.Errorf("AUDIT_UNAVAILABLE: consent was not saved, because the audit log cannot be written: %w", err)}
	}
	err := preferences.SaveNetworkConsent(home, true)
	if err == nil {
		terminal.Say(a.errOut, "Lookups are allowed on this machine from now on, for agents too. `iris deps --revoke-network` ends that.")
	}
	return err
}

// callWithConsent asks a person at a terminal when the answer needs lookups that are not yet allowed, and then calls again.
func callWithConsent[T any](ctx context.Context, a *app, tool string, args arguments, show func(T, string) error) (T, error) {
	agreed := false
	args.again = func(refusal *policy.Refusal) bool {
		if agreed || refusal == nil || refusal.Code != "NETWORK_CONSENT_REQUIRED" || a.seemsAnAgent() || !isTerminal(a.in) {
			return false
		}
		d := refusal.Disclosure
		agreed = a.confirm(fmt.Sprintf("This sends only: %s. It goes to %s. Private packages are left out.\nAllow such lookups on this machine from now on?",
			strings.Join(d.Sends, ", "), text.Printable(strings.Join(d.To, " and ")))) && a.saveConsent(true) == nil
		return agreed
	}
	return call(ctx, a, tool, args, show)
}

var errBothFlags = errors.New("--allow-network and --revoke-network contradict each other")
