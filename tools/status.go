package tools

import (
	"context"
	"slices"

	"github.com/iris/iris/internal/status"
	"github.com/iris/iris/internal/version"
	"github.com/iris/iris/policy"
	"github.com/iris/iris/tools/internal/builtin"
)

// status asks the policy what it would say to other calls on the same facts, so the report cannot
// drift from the decisions.
func (g *Gateway) status(ctx context.Context, f *facts, decision policy.Decision) status.Report {
	licence := f.input.Licence
	report := status.Report{
		Version: version.String(), Root: f.view.Root, RootSource: f.call.RootSource, NetworkConsent: f.input.Consent.Saved,
		Licence: status.Licence{
			Standing: decision.Licence, Reason: licence.Reason, Method: licence.Method, CredentialIn: f.signIn.CredentialIn,
			SelfIssued: licence.SelfIssued, Issuer: licence.Issuer,
			Subject: licence.Subject, Email: licence.Email, RefreshBy: licence.RefreshBy, ExpiresAt: licence.ExpiresAt,
		},
		Organisations: organisationsOf(f.input), Tools: map[string]map[string]string{}, Refusals: []*policy.Refusal{},
	}
	for _, tool := range g.tools {
		if tool.Unlisted {
			continue
		}
		report.Tools[tool.Name] = map[string]string{}
		scopes := []string{"none"}
		if tool.Repository {
			scopes = []string{"file", "folder", "workspace"}
		}
		for _, scope := range scopes {
			refusal := g.engine.Decide(ctx, suppose(f.input, tool, scope)).Refusal
			if report.Tools[tool.Name][scope] = status.Allowed; refusal == nil {
				continue
			}
			report.Tools[tool.Name][scope] = refusal.Code
			if !slices.ContainsFunc(report.Refusals, func(r *policy.Refusal) bool { return r.Code == refusal.Code }) {
				report.Refusals = append(report.Refusals, refusal)
			}
		}
	}
	asAgent := suppose(f.input, builtin.Tool{Name: "iris_config", Repository: true}, "workspace")
	asAgent.Call.Agent = true
	report.AgentRefusal = g.engine.Decide(ctx, asAgent).Refusal
	return report
}

func suppose(input policy.Input, tool builtin.Tool, scope string) policy.Input {
	input.Call.Tool, input.Call.Scope, input.Call.Path = tool.Name, scope, "."
	input.Call.Repository, input.Call.Writes, input.Call.Network = tool.Repository, tool.Writes, tool.Network
	return input
}

func organisationsOf(input policy.Input) []status.Organisation {
	organisations := []status.Organisation{}
	for _, org := range input.Organisations {
		shown := status.Organisation{ID: org.ID, Name: org.Name, Issuer: org.Issuer, SignedIn: org.SignedIn, AgentHandoff: org.AgentHandoff, RestrictedProjects: []string{}}
		for _, project := range org.Projects {
			if !project.AgentHandoff {
				shown.RestrictedProjects = append(shown.RestrictedProjects, project.ID)
			}
		}
		organisations = append(organisations, shown)
	}
	return organisations
}
