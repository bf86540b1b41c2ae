package mcpserver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/iris/iris/tools"
)

// A reporter tells a client that gave a progress token how its call is going.
type reporter struct {
	ctx     context.Context
	request *mcp.CallToolRequest

	mu          sync.Mutex
	last, total float64
	nextFile    time.Time
}

func reportProgress(ctx context.Context, request *mcp.CallToolRequest, call *tools.Call) {
	if request.Params.GetProgressToken() != nil {
		r := &reporter{ctx: ctx, request: request}
		call.OnStep, call.Progress = r.step, r.file
	}
}

func (r *reporter) step(s tools.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Each must be above the one before, even when it only has something to say.
	const least = 0.001
	r.last, r.total = max(float64(s.Done), r.last+least), max(r.total, float64(s.Total))
	_ = r.request.Session.NotifyProgress(r.ctx, &mcp.ProgressNotificationParams{ // a client that has gone needs none
		ProgressToken: r.request.Params.GetProgressToken(), Progress: r.last, Total: r.total, Message: s.Message,
	})
}

func (r *reporter) file(done, total int) {
	r.mu.Lock()
	isDue := time.Now().After(r.nextFile)
	if isDue {
		r.nextFile = time.Now().Add(time.Second)
	}
	if r.mu.Unlock(); isDue {
		r.step(tools.Step{Message: fmt.Sprintf("Analysing: %d of %d files", done, total), Done: done, Total: total})
	}
}
