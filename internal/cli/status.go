package cli

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iris/iris/internal/status"
	"github.com/iris/iris/internal/text"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show what is allowed here, and what would be refused",
		Example: "  iris status --agent",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.showStatus(command, func(w io.Writer, report status.Report) {
				say(w, "Iris\t%s", report.Version)
				say(w, "Root\t%s", report.Root)
				showSignIn(w, report)
				say(w, "Network\tconsent: %s", report.NetworkConsent)
				showTools(w, report)
			})
		},
	}
}

func (a *app) showStatus(command *cobra.Command, rows func(io.Writer, status.Report)) error {
	_, err := call(command.Context(), a, "iris_status", arguments{}, func(report status.Report, _ string) {
		table(a.out, func(w io.Writer) { rows(w, report) })
	})
	return err
}

func showSignIn(w io.Writer, report status.Report) {
	showLicence(w, report.Licence)
	for _, org := range report.Organisations {
		line := cmp.Or(org.Name, org.ID) + ": agentHandoff is " + cmp.Or(org.AgentHandoff, "allow")
		if len(org.RestrictedProjects) > 0 {
			line += ", and false for the projects " + strings.Join(org.RestrictedProjects, ", ")
		}
		if !org.SignedIn {
			line += " (remembered from " + org.Issuer + ")"
		}
		say(w, "Organisation\t%s", line)
	}
	if refusal := report.AgentRefusal; refusal != nil {
		say(w, "Agents here\t%s: %s", refusal.Code, refusal.Message)
	} else {
		say(w, "Agents here\tallowed")
	}
}

func showLicence(w io.Writer, licence status.Licence) {
	tier := strings.TrimSuffix(text.Sentence(licence.Tier), ".")
	switch licence.State {
	case "none":
		say(w, "Licence\tnone: signed out, so the tier is %s. Run `iris auth login` for Pro.", tier)
	case "active":
		say(w, "Licence\t%s, active until %s, then in grace until %s", tier, moment(licence.RefreshBy), moment(licence.ExpiresAt))
	case "grace":
		say(w, "Licence\t%s, in grace until %s", tier, moment(licence.ExpiresAt))
	case "expired":
		say(w, "Licence\texpired at %s, so the tier is %s. Run `iris auth login`.", moment(licence.ExpiresAt), tier)
	default:
		say(w, "Licence\t%s, so the tier is %s: %s. Run `iris auth login`.", licence.State, tier, licence.Reason)
	}
	if licence.SelfIssued {
		say(w, "Signed in\tself-issued on this machine, which renews it")
	} else if licence.Subject != "" {
		say(w, "Signed in\t%s at %s, by %s", cmp.Or(licence.Email, licence.Subject), licence.Issuer, licence.Method)
	}
}

func showTools(w io.Writer, report status.Report) {
	for _, tool := range slices.Sorted(maps.Keys(report.Tools)) {
		var verdicts []string
		for _, scope := range slices.Sorted(maps.Keys(report.Tools[tool])) {
			verdicts = append(verdicts, scope+": "+report.Tools[tool][scope])
		}
		if distinct := slices.Compact(slices.Sorted(maps.Values(report.Tools[tool]))); len(distinct) == 1 {
			verdicts = distinct
		}
		say(w, "%s\t%s", tool, strings.Join(verdicts, ", "))
	}
	for _, refusal := range report.Refusals {
		say(w, "\n%s", refusal.Error())
	}
}
