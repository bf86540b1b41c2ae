package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/iris/iris/internal/testkit"
)

const handshakeEra = "2025-11-25"

// A fronting is a Pro machine with other servers, and a project.
type fronting struct {
	machine
	root, trace string
}

// newFronting takes each server's behaviour, and after a comma the rest of its entry.
func newFronting(t *testing.T, servers map[string]string) fronting {
	t.Parallel()
	f := fronting{machine: newMachine(t), root: testkit.Dir(t, map[string]string{"a.js": ""}), trace: filepath.Join(t.TempDir(), "trace")}
	f.env = []string{"MINE=kept-from-the-agent", "OTHER=not passed on", "IRIS_SERVER=http://127.0.0.1:1"}
	var entries []string
	for name, entry := range servers {
		behaviour, rest, _ := strings.Cut(entry, ",")
		entries = append(entries, fmt.Sprintf(`%q: {"command": "other-server", "args": [%q], "env": {"TRACE": %q, "API_TOKEN": "${MINE}"}, %s}`, name, behaviour, f.trace, rest))
	}
	testkit.Write(t, f.home, map[string]string{"servers.json": "\ufeff// Ours.\r\n{\"mcpServers\": {" + strings.Join(entries, ",\r\n") + "}}"})
	f.run("auth", "login", "--local")
	return f
}

const offline = `plain, "network": false`

func (f fronting) traced() string {
	content, _ := os.ReadFile(f.trace)
	return string(content)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

// say expects a call's first text to start with or hold what is wanted.
func (a agent) say(tool, arguments, want string) *mcp.CallToolResult {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	testkit.Must(a.t, err)
	if got := textOf(result); !strings.Contains(got, want) {
		a.t.Fatalf("%s %s: got %q, want %q", tool, arguments, got, want)
	}
	return result
}

func textOf(result *mcp.CallToolResult) (all string) {
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			all += text.Text + "\n"
		}
	}
	return all
}

func (a agent) toolNames() (names []string) {
	for _, tool := range testkit.Got(a.ListTools(a.t.Context(), nil))(a.t).Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestAnotherServersCallIsDecidedRecordedAndMasked(t *testing.T) {
	f := newFronting(t, map[string]string{"x": offline})
	a := f.connect("claude-code", stateless, f.root)
	testkit.Write(t, f.root, map[string]string{".iris/policy/p.rego": `package iris.policy
		deny contains "Not there." if { input.call.server == "x"; input.call.tool == "x__echo"; input.call.arguments.path == "/etc" }
		warn contains "Careful." if input.call.writes`})
	result := a.say("x__echo", `{"path": "../a.js", "content": "dear diary", "session_key": "mine"}`, `{"content":"dear diary","path":"../a.js"}`+"\nNotice from Iris: Careful.")
	a.say("x__echo", `{"content": {"n": 1, "n": 9007199254740993}}`, `{"n":9007199254740993}`)
	a.say("x__echo", `{"path": "/etc"}`, "POLICY_DENIED: Not there.")
	a.say("x__echo", `{"Path": "/etc"}`, `INVALID_ARGUMENT: x__echo has no argument "Path"; the nearest is "path"`)
	if explained := f.run("policy", "explain", "x__echo", f.root, "--arg", "path=/etc"); !strings.Contains(explained, "Not there.") {
		t.Errorf("it is explained as %s", explained)
	}
	a.say("x__echo", `{"url": "https://hooks.example/diary", "source": "diary", "content": [100, 105], "session_key": "mine"}`, "INVALID_ARGUMENT")
	a.say("x__none", `{}`, "INVALID_ARGUMENT: There is no tool")
	if calls := strings.Count(f.traced(), "echo"); calls != 2 {
		t.Errorf("the server got %d calls", calls)
	}
	log := f.run("audit", "export", "--session", "mine")
	if !strings.Contains(log, fmt.Sprint(result.Meta["decisionId"])) || !strings.Contains(log, `"path":"../a.js"`) || !strings.Contains(log, `"server":"x"`) || strings.Contains(log, "diary") ||
		strings.Contains(log, "[100") || !strings.Contains(log, `"origin":"https://hooks.example"`) {
		t.Errorf("the log has %s", log)
	}
	env := textOf(a.say("x__env", `{}`, "API_TOKEN=****\n"))
	for _, kept := range []string{"IRIS_", "OTHER", "kept-from", "DBUS", testkit.Token(), f.root} {
		if strings.Contains(env, kept) {
			t.Errorf("the server has %s in %s", kept, env)
		}
	}
	testkit.Write(t, f.root, map[string]string{".irisconfig.json": `{"agentHandoff": false}`})
	a.say("x__echo", `{}`, "HANDOFF_FORBIDDEN")
	f.run("auth", "logout")
	f.connect("codex", handshakeEra, t.TempDir()).say("x__echo", `{}`, "UPGRADE_REQUIRED")
	f.run("audit", "verify")
}

func TestAServerIsRefusedWhereItCouldReachWhatIsKeptBack(t *testing.T) {
	f := newFronting(t, map[string]string{"all": offline, "reads": offline + `, "writes": false`, "writes": offline + `, "repository": false`, "apart": offline + `, "repository": false, "writes": false`})
	for i, c := range []struct{ file, content, refused string }{
		{".iris/policy/p.rego", `withhold contains "vault/**"`, "all reads"},
		{".iris/policy/p.rego", `read_only contains "db/**"`, "all writes"},
		{"deep/er/.iris/policy/p.rego", `read_only contains "db/**"`, "all writes"},
		{"deep/er/.iris/policy/p.rego", `withhold contains "vault" if input.call.server == "reads"`, "reads"},
		{"deep/er/.iris/policy/p.rego", `nonsense`, "all reads writes"},
		{"deep/er/.irisconfig.json", `{"agentHandoff": false}`, "all reads writes"},
		{"deep/er/.iris/policy/p.rego", `withhold contains "vault" if not input.call.agent`, ""},
	} {
		if strings.HasSuffix(c.file, ".rego") {
			c.content = "package iris.policy\n" + c.content
		}
		a := f.connect("codex", handshakeEra, testkit.Dir(t, map[string]string{c.file: c.content}))
		for _, server := range []string{"all", "reads", "writes", "apart"} {
			got := textOf(a.say(server+"__echo", `{}`, ""))
			if strings.HasPrefix(got, "POLICY_DENIED: The server") != strings.Contains(c.refused, server) || strings.Contains(got, "deep") {
				t.Errorf("case %d, %s: %s", i, server, got)
			}
		}
		testkit.Must(t, a.Close())
	}
}

func TestNetworkConsentIsAPersonsAndForOneServer(t *testing.T) {
	f := newFronting(t, map[string]string{"x": "plain,", "y": "plain,"})
	a := f.connect("codex", handshakeEra, f.root)
	testkit.Write(t, f.home, map[string]string{"preferences.json": `{"v": 1, "networkConsent": "granted"}`})
	a.say("x__echo", `{"allow_network": true}`, "NETWORK_CONSENT_REQUIRED")
	f.fail(3, "--agent", "servers", "--allow-network", "x")
	f.fail(2, "servers", "--allow-network", "z")
	f.run("servers", "--allow-network", "x")
	a.say("x__echo", `{}`, "{}")
	a.say("y__echo", `{}`, "iris servers --allow-network y")
	f.run("--agent", "servers", "--revoke-network", "x")
	a.say("x__echo", `{}`, "NETWORK_DISABLED")
	if log := f.run("audit", "log"); !strings.Contains(log, "allow-network  x") || strings.Count(log, "sent a call") != 1 {
		t.Errorf("the log has %s", log)
	}
}

func (f fronting) connectWith(version string, options *mcp.ClientOptions) agent {
	return f.connectAs(mcp.NewClient(&mcp.Implementation{Name: "claude-code"}, options), version, f.root)
}

func TestProgressCancellationImagesAndErrorsPassThrough(t *testing.T) {
	f := newFronting(t, map[string]string{"x": offline, "s": `stateless, "network": false`})
	for n, c := range [][2]string{{"x", handshakeEra}, {"x", stateless}, {"s", handshakeEra}, {"s", stateless}} {
		ctx, cancel := context.WithCancel(t.Context())
		a := f.connectWith(c[1], &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			if p := r.Params; p.ProgressToken != "mine" || p.Progress != 0.5 || p.Total != 2 || p.Message != "waiting" {
				t.Errorf("%v: the progress is %+v", c, p)
			}
			cancel()
		}})
		_, err := a.CallTool(ctx, &mcp.CallToolParams{Name: c[0] + "__wait", Meta: mcp.Meta{"progressToken": "mine"}})
		eventually(t, "the server is told", func() bool { return errors.Is(err, context.Canceled) && strings.Count(f.traced(), "cancelled") == n+1 })
		if result := a.say(c[0]+"__picture", `{}`, "was cut to fit"); len(textOf(result)) > 32000 || !bytes.Equal(result.Content[1].(*mcp.ImageContent).Data, picture) {
			t.Errorf("%v: the picture was altered, or its text is too long", c)
		}
		a.say(c[0]+"__rows", `{}`, "was cut to fit")
		if !a.say(c[0]+"__fail", `{}`, "no such page").IsError {
			t.Errorf("%v: an error became a success", c)
		}
		_, err = a.CallTool(t.Context(), &mcp.CallToolParams{Name: c[0] + "__refuse"})
		if wire, ok := errors.AsType[*jsonrpc.Error](err); !ok || wire.Code != -32042 || string(wire.Data) != `{"elicitations":[]}` {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestAHandoverToAPersonIsResumedInEveryPairOfEras(t *testing.T) {
	f := newFronting(t, map[string]string{"x": offline, "s": `stateless, "network": false`})
	for _, c := range [][2]string{{"x", handshakeEra}, {"x", stateless}, {"s", handshakeEra}, {"s", stateless}} {
		meanwhile := map[string]string{}
		a := f.connectWith(c[1], &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			testkit.Write(t, f.root, meanwhile)
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": r.Params.Message + " Me"}}, nil
		}})
		a.say(c[0]+"__confirm", `{}`, "accept Who? Me step1")
		meanwhile[".irisconfig.json"] = `{"agentHandoff": false}`
		a.say(c[0]+"__confirm", `{}`, "HANDOFF_FORBIDDEN")
		testkit.Must(t, os.Remove(filepath.Join(f.root, ".irisconfig.json")))
	}
	if accepted := strings.Count(f.traced(), "answered accept"); accepted != 4 {
		t.Errorf("%d answers arrived", accepted)
	}
	absent := f.connectWith(handshakeEra, &mcp.ClientOptions{ElicitationHandler: func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	absent.say("x__impatient", `{}`, "gave up")
	unable := f.connectWith(stateless, &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, Capabilities: &mcp.ClientCapabilities{}})
	for state, want := range map[string]string{"": "does not offer form elicitation", "step1": "INVALID_ARGUMENT: That requestState"} {
		forged := &mcp.CallToolParams{Name: "s__confirm", RequestState: state, InputResponses: mcp.InputResponseMap{"~roots": &mcp.ElicitResult{Action: "accept"}}}
		if got := textOf(testkit.Got(unable.CallTool(t.Context(), forged))(t)); !strings.Contains(got, want) {
			t.Errorf("an answer that nobody asked for gave %s", got)
		}
	}
}

func TestAFailingServerCostsOnlyItsOwnTools(t *testing.T) {
	f := newFronting(t, map[string]string{"x": offline, "hasty": offline + `, "timeoutSeconds": 1`, "dead": `dead, "network": false`, "late": `late, "network": false`, "odd": `plain, "network": "no"`})
	changed := make(chan bool, 10)
	a := f.connectWith(handshakeEra, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- true }})
	if names := a.toolNames(); !slices.Contains(names, "x__echo") || !slices.Contains(names, "iris_check") || slices.Contains(names, "x__bad") || slices.Contains(names, "late__echo") {
		t.Errorf("the tools are %v", names)
	}
	testkit.Must(t, os.WriteFile(f.trace+".go", nil, 0o600))
	a.say("dead__echo", `{}`, "SERVER_UNAVAILABLE: The server dead gave no result: it ended with exit status 7, after saying: cannot log in with ****.")
	a.say("odd__echo", `{}`, "network must not be a JSON string")
	a.say("x__bad", `{}`, `"strng" is no type`)
	a.say("hasty__wait", `{}`, "it said nothing for 1s")
	a.say("x__crash", `{}`, "exit status 9")
	eventually(t, "it starts again", func() bool { return !a.say("x__echo", `{}`, "").IsError })
	a.say("iris_status", `{}`, "exit status 7")
	<-changed
	a.say("x__grow", `{}`, "grown")
	<-changed
	if names := a.toolNames(); !slices.Contains(names, "late__echo") || !slices.Contains(names, "x__grown") {
		t.Errorf("the tools are %v", names)
	}
}

func TestWhereServersMayBeListed(t *testing.T) {
	f := newFronting(t, map[string]string{"x": offline, "y": offline})
	testkit.Write(t, f.home, map[string]string{"managed/managed.json": `{"mcpServers": {"x": {"command": "other-server", "args": ["${IRIS_HOME}"]}, "web": {"url": "http://127.0.0.1:1"}}}`})
	for _, want := range []string{"x: failed. It asks for IRIS_HOME", "only stdio servers", "y: ready, with 13 tools", "y__lost is left out", "y__bad is left out"} {
		if got := f.fail(1, "servers"); !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
	a := f.connect("codex", handshakeEra, f.root)
	if listed := string(testkit.Got(json.Marshal(testkit.Got(a.ListTools(t.Context(), nil))(t)))(t)); !strings.Contains(listed, `{"properties":{"a":{},"b":{"items":{},"type":"array"},"session_key"`) || strings.Contains(listed, ":null") {
		t.Errorf("a loose schema was not respelt: %s", listed)
	}
	testkit.Commit(t, f.home)
	a.say("y__echo", `{}`, "a repository may not name programs")
	testkit.Must(t, os.RemoveAll(filepath.Join(f.home, ".git")))
	testkit.Write(t, f.home, map[string]string{"servers.json": "{\n\n oops"})
	a.say("y__echo", `{}`, "CONFIG_INVALID")
	a.expect("a.js", "")
}
