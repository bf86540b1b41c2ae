package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/iris/iris/internal/testkit"
)

// picture has a credential's shape in its base64, which masking must not touch.
var picture, _ = base64.StdEncoding.DecodeString("AAA/" + "AKIA" + "Q7VD2LMR5XKC3PTW" + strings.Repeat("/AAA", 20_000))

// otherServer is a program for Iris to front. Its argument is how it behaves, and it appends what befalls it to $TRACE.
func otherServer() {
	switch trace(fmt.Sprint("pid ", os.Getpid())); os.Args[1] {
	case "dead":
		fmt.Fprintln(os.Stderr, "cannot log in with", os.Getenv("API_TOKEN"))
		os.Exit(7)
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Hour)
	case "late":
		for _, err := os.Stat(os.Getenv("TRACE") + ".go"); err != nil; _, err = os.Stat(os.Getenv("TRACE") + ".go") {
			time.Sleep(10 * time.Millisecond)
		}
	}
	fmt.Println("A banner, which is not JSON")
	server := mcp.NewServer(&mcp.Implementation{Name: "other"}, nil)
	server.AddReceivingMiddleware(misbehave)
	add := func(name string, handler mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{"path":{},"content":{}}}`)}, handler)
	}
	for name, handler := range otherTools {
		add(name, handler)
	}
	add("grow", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		add("grown", otherTools["echo"])
		return says("grown"), nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func misbehave(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "initialize" && os.Args[1] == "stateless" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no handshake here"}
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok {
			list.Tools = append(list.Tools, &mcp.Tool{Name: "bad", InputSchema: json.RawMessage(`{"type":"object","properties":{"a":{"type":"strng"}}}`)},
				&mcp.Tool{Name: "lost", InputSchema: json.RawMessage(`{"type":"object","properties":{"a":{"$ref":"#/$defs/none"}}}`)},
				&mcp.Tool{Name: "loose", InputSchema: json.RawMessage(`{"type":"object","required":null,"properties":{"a":true,"b":{"type":"array"}}}`)})
		}
		return result, err
	}
}

func trace(line string) {
	if file, err := os.OpenFile(os.Getenv("TRACE"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		_ = file.Close()
	}
}

func says(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

var otherTools = map[string]mcp.ToolHandler{
	"echo": func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		trace("echo")
		result := says(string(r.Params.Arguments))
		result.StructuredContent = r.Params.Arguments
		return result, nil
	},
	"env": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		here, _ := os.Getwd()
		return says(strings.Join(append(os.Environ(), "in "+here, testkit.Token()), "\n")), nil
	},
	"picture": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("é\n", 40_000)}, &mcp.ImageContent{MIMEType: "image/png", Data: picture}}}, nil
	},
	"fail": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: says("no such page").Content, IsError: true}, nil
	},
	"refuse": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: -32042, Message: "sign in first", Data: json.RawMessage(`{"elicitations":[]}`)}
	},
	"crash": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		os.Exit(9)
		return nil, nil
	},
	"spawn": func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return says("spawned"), exec.CommandContext(context.WithoutCancel(ctx), "other-server", "stubborn").Start()
	},
	"wait": func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 0.5, Total: 2, Message: "waiting"})
		<-ctx.Done()
		trace("cancelled")
		return nil, ctx.Err()
	},
	"rows": func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: map[string]string{"rows": strings.Repeat("row ", 10_000)}}, nil
	},
	"impatient": func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		_, err := r.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Quick?"})
		return says(fmt.Sprint("gave up: ", err)), nil
	},
	// The SDK turns this into an elicitation/create where there was a handshake.
	"confirm": func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, answered := r.Params.InputResponses["roots"].(*mcp.ElicitResult); answered {
			trace("answered " + answer.Action)
			return says(fmt.Sprint(answer.Action, " ", answer.Content["name"], " ", r.Params.RequestState)), nil
		}
		question := &mcp.ElicitParams{Message: "Who?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"roots": question}, RequestState: "step1"}, nil
	},
}
