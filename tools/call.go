package tools

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/iris/iris/policy"
	"github.com/iris/iris/tools/internal/builtin"
	"github.com/iris/iris/tools/internal/grant"
)

// A Surface is the way a call came.
type Surface string

// The surfaces. Every call is an agent's, except one from the CLI that does not say so.
const (
	MCP  Surface = "mcp"
	CLI  Surface = "cli"
	Hook Surface = "hook"
)

// A Call is one request for a tool.
type Call struct {
	Tool string
	// Arguments is a JSON object, or empty.
	Arguments json.RawMessage
	// Root is the absolute path of the folder that the call is confined to. RootSource says how it was chosen.
	Root, RootSource string
	// Folder is where below the root the caller stands, for a tool that takes no path. It defaults to the root.
	Folder  string
	Surface Surface
	// Agent marks a CLI call as an agent's.
	Agent  bool
	Client string
	// MaxResponseBytes bounds the result's JSON. Zero is no bound.
	MaxResponseBytes int
	// MaxScan is how long a scan may take when the arguments do not say. Zero is the longest allowed.
	MaxScan time.Duration
	// Progress, if set, is told of each file of a scan.
	Progress func(done, total int)
	// OnStep, if set, is told of the phases of an audit of dependencies, from any goroutine.
	OnStep func(Step)
	// Exchange is for a call to another server's tool.
	Exchange Exchange
}

func (c Call) maxScan() time.Duration { return cmp.Or(c.MaxScan, builtin.MaxScanSeconds*time.Second) }

// A Step has a Message, and how much is Done of a Total, which is zero while it is not known.
type Step = grant.Step

// A Refusal is a call that was refused, or a tool's error.
type Refusal = policy.Refusal

// A Result is a call's answer, with its secrets masked.
type Result struct {
	DecisionID string
	// JSON is the tool's result, or {"error": Refusal}, with decisionId and any notices added.
	JSON json.RawMessage
	// Refusal is nil for a success.
	Refusal *Refusal
	// Reply is set, in place of JSON, when another server has answered.
	Reply *Reply
}

var toolErrorCodes = []string{
	"INVALID_ARGUMENT", "NOT_FOUND", "UNSUPPORTED_FILE", "TOO_LARGE", "SCAN_IN_PROGRESS",
	"PREVIEW_TOKEN_INVALID", "PREVIEW_STALE", "BASELINE_UNKNOWN", "SERVER_UNAVAILABLE", "INTERNAL",
}

// Refused tells a call that was not allowed from one that succeeded or failed.
func (r Result) Refused() bool {
	return r.Refusal != nil && !slices.Contains(toolErrorCodes, r.Refusal.Code)
}
