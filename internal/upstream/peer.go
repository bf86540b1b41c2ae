package upstream

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const longestLine = 32 << 20

// A peer speaks JSON-RPC with a process. The SDK's client would end the session at the first stray line that a
// server prints, and drop the fields that it does not know.
type peer struct {
	*process
	outgoing chan []byte
	// ended is done once the connection is, and has the cause.
	ended context.Context
	end   context.CancelCauseFunc
	// onToolsChanged must not wait for the peer.
	onToolsChanged func()

	mu      sync.Mutex
	lastID  int64
	flights map[int64]*flight
	// asking holds the questions that await a person, each with a channel that is closed when it no longer does.
	asking map[jsonrpc.ID]chan struct{}
}

// A flight is a request that awaits its response. Its id is also its progress token.
type flight struct {
	id        int64
	response  chan *jsonrpc.Response
	progress  chan Progress
	questions chan question
	// takesQuestions is true of a tool's call, unless it is waiting for an answer already.
	takesQuestions bool
}

// Progress is how far a call has come. Total is zero if it is not known.
type Progress struct {
	Progress, Total float64
	Message         string
}

func newPeer(p *process, onToolsChanged func()) *peer {
	const backlog = 256
	c := &peer{process: p, outgoing: make(chan []byte, backlog), onToolsChanged: onToolsChanged, flights: map[int64]*flight{}, asking: map[jsonrpc.ID]chan struct{}{}}
	c.ended, c.end = context.WithCancelCause(context.Background())
	go c.read()
	go c.write()
	go func() {
		select {
		case <-p.exited: // something that it started may be holding its output open
			waitBriefly(c.ended.Done())
			c.end(p.farewell())
		case <-c.ended.Done():
		}
		p.stop()
	}()
	return c
}

func (c *peer) write() {
	for {
		select {
		case line := <-c.outgoing:
			_, _ = c.in.Write(append(line, '\n')) // read finds out why it has gone
		case <-c.ended.Done():
			return
		}
	}
}

// send never waits, so a server that has stopped reading holds up nothing.
func (c *peer) send(message jsonrpc.Message) {
	line, _ := jsonrpc.EncodeMessage(message) // its parts are JSON already
	select {
	case c.outgoing <- line:
	default:
		c.end(errors.New("it has stopped reading its input"))
	}
}

func (c *peer) read() {
	lines := bufio.NewScanner(c.out)
	for lines.Buffer(nil, longestLine); lines.Scan(); {
		switch message, _ := jsonrpc.DecodeMessage(slices.Clone(lines.Bytes())); message := message.(type) {
		case *jsonrpc.Response:
			id, _ := message.ID.Raw().(int64)
			if f := c.take(id); f != nil {
				f.response <- message
			}
		case *jsonrpc.Request:
			c.serve(message)
		default:
			_, _ = fmt.Fprintf(&c.stderr, "%s\n", lines.Bytes())
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.end(fmt.Errorf("it sent a message of over %d MB", longestLine>>20))
	}
	c.end(c.farewell())
}

func (c *peer) take(id int64) *flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.flights, id)
	return c.flights[id]
}

func (c *peer) serve(request *jsonrpc.Request) {
	switch {
	case request.Method == "notifications/progress":
		c.passProgress(request.Params)
	case request.Method == "notifications/tools/list_changed":
		c.onToolsChanged()
	case request.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // one that names no question withdraws none
		id, _ := jsonrpc.MakeID(params.RequestID)
		c.settle(id)
	case !request.IsCall():
	case request.Method == "ping":
		c.send(&jsonrpc.Response{ID: request.ID, Result: encode(object{})})
	case request.Method != elicit || !c.passQuestion(request):
		c.decline(request, "Iris passes on only elicitation, and only during a call")
	}
}

func (c *peer) passProgress(params json.RawMessage) {
	var report struct {
		Progress, Total float64
		Message         string
		ProgressToken   int64
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if json.Unmarshal(params, &report) == nil && c.flights[report.ProgressToken] != nil {
		select {
		case c.flights[report.ProgressToken].progress <- Progress{report.Progress, report.Total, report.Message}:
		default: // the client is slower than the server
		}
	}
}

// begin takes the parameters as a function of the request's id.
func (c *peer) begin(method string, params func(id int64) object) *flight {
	const progressBacklog = 64
	c.mu.Lock()
	c.lastID++
	f := &flight{
		id: c.lastID, response: make(chan *jsonrpc.Response, 1), progress: make(chan Progress, progressBacklog),
		questions: make(chan question, 1), takesQuestions: method == callTool,
	}
	c.flights[f.id] = f
	c.mu.Unlock()
	id, _ := jsonrpc.MakeID(float64(f.id)) // a number is always an id
	c.send(&jsonrpc.Request{ID: id, Method: method, Params: encode(params(f.id))})
	return f
}

func (c *peer) cancel(f *flight, reason string) {
	defer c.dropQuestion(f)
	if c.take(f.id) != nil {
		c.send(&jsonrpc.Request{Method: "notifications/cancelled", Params: encode(object{"requestId": encode(f.id), "reason": encode(reason)})})
	}
}

// ask returns a request's result.
func (c *peer) ask(ctx context.Context, method string, params object) (json.RawMessage, error) {
	f := c.begin(method, func(int64) object { return params })
	defer c.take(f.id)
	select {
	case response := <-f.response:
		return response.Result, response.Error
	case <-c.ended.Done():
		return nil, context.Cause(c.ended)
	case <-ctx.Done():
		return nil, fmt.Errorf("it did not answer %s in time%s", method, c.stderr.String())
	}
}
