// Package builtin holds Iris's own tools, one to a file. A tool makes no check of tier, handoff or
// consent, and reaches nothing except through its grant.
package builtin

import (
	"context"

	"github.com/iris/iris/tools/internal/grant"
)

// All returns every tool, in the order in which they are listed.
func All() []Tool {
	return []Tool{
		checkTool, configTool, explainTool, gateTool, fixTool, planTool, verifyTool, dependencyTool, packageTool, mapTool, sessionTool, statusTool,
		rulesTool, databaseTool, listNotesTool, deleteNotesTool,
	}
}

// A Tool is a declaration and a function to run.
type Tool struct {
	Name, Title, Description string
	Parameters               []Parameter
	// Repository, Writes and Network are what the tool needs.
	Repository, Writes, Network bool
	// Remembers says that it changes what Iris keeps for later calls.
	Remembers bool
	// StartsSession, if set, says whether a call is to be recorded under a new key.
	StartsSession func(Arguments) bool
	// Asks says whom a tool with Network asks.
	Asks Service
	// WritesWith names the argument without which a call does not write.
	WritesWith string
	// Unlisted makes it a command's alone, which no MCP client is offered.
	Unlisted bool
	Run      func(context.Context, *grant.Grant, Arguments) (Result, error)
}

// A Service is something that lookups go to.
type Service uint8

// The services. A tool that asks a Registry asks for Advisories too.
const (
	Advisories Service = iota
	Registry
	Archives
)

// The arguments that are handles. Each supplies the path that it was made for.
const (
	PreviewToken = "preview_token"
	BaselineID   = "baseline_id"
)

// The arguments that the gateway reads. Each of the Paths is decided on as a call's own path is.
const (
	SessionKey = "session_key"
	Paths      = "paths"
)

// A Result is encoded as a JSON object.
type Result interface {
	// Counts go into the audit log.
	Counts() map[string]int
}

// Pages is a Result that can be cut to fit a response.
type Pages interface {
	Result
	// Units is the size of the whole.
	Units() int
	// First returns the result with that many units of it, and a cursor for the rest.
	First(units int) Result
}
