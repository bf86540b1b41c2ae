package scan

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

const workerPatience = 20 * time.Second

// A pool keeps up to one warm worker a core, each started when first needed.
type pool struct {
	slots    chan struct{}
	patience time.Duration
	mu       sync.Mutex
	idle     []*worker
}

func newPool() *pool {
	return &pool{slots: make(chan struct{}, runtime.GOMAXPROCS(0)), patience: workerPatience}
}

// run waits for a worker for as long as ctx lasts. A job that has started is finished regardless.
func (p *pool) run(ctx context.Context, j job) (reply, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
	for {
		w, warm, err := p.take()
		if err != nil {
			return reply{Failure: "no analysis process could be started: " + err.Error()}, nil
		}
		s, err := w.run(j, p.patience)
		switch {
		case err == nil:
			p.mu.Lock()
			p.idle = append(p.idle, w)
			p.mu.Unlock()
			return s, nil
		case !warm || !errors.Is(err, errWorkerGone): // one that died while idle is not this file's fault
			return reply{Failure: err.Error()}, nil
		}
	}
}

func (p *pool) take() (w *worker, warm bool, err error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if w != nil {
		return w, true, nil
	}
	w, err = startWorker()
	return w, false, err
}

func (p *pool) stopIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}
