package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/iris/iris/internal/upstream"
	"github.com/iris/iris/tools/internal/grant"
)

// Relay returns the tool that stands for one of another server's.
func Relay(name string, server upstream.Entry) Tool {
	return Tool{
		Name: name, Repository: server.Repository, Writes: server.Writes, Network: server.Network,
		Run: func(ctx context.Context, g *grant.Grant, _ Arguments) (Result, error) {
			reply, err := g.Relay(ctx, server.Name)
			if mistake, ok := errors.AsType[*upstream.ArgumentError](err); ok {
				return nil, &grant.Refusal{Code: "INVALID_ARGUMENT", Message: mistake.Reason, Remedy: mistake.Remedy}
			} else if err != nil {
				return nil, &grant.Refusal{
					Code: "SERVER_UNAVAILABLE", Message: fmt.Sprintf("The server %s gave no result: %v.", server.Name, err), Source: server.Source,
					Remedy: "Other tools still work. A server that has ended starts again on its next call, and `iris servers` shows its health.",
				}
			}
			return reply, nil
		},
	}
}
