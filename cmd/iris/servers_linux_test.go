package main

import (
	"os"
	"strings"
	"testing"

	"github.com/iris/iris/internal/testkit"
)

func TestNoServerOutlivesIris(t *testing.T) {
	for name, end := range map[string]func(agent) error{"closed": agent.Close, "killed": func(a agent) error { return a.server.Process.Kill() }} {
		t.Run(name, func(t *testing.T) {
			f := newFronting(t, map[string]string{"x": offline})
			a := f.connect("codex", handshakeEra, f.root)
			a.say("x__spawn", `{}`, "spawned")
			eventually(t, "its child runs", func() bool { return strings.Count(f.traced(), "pid") == 2 })
			testkit.Must(t, end(a))
			for line := range strings.Lines(f.traced()) {
				eventually(t, line+" ends", func() bool {
					status, err := os.ReadFile("/proc/" + strings.Fields(line)[1] + "/stat")
					return err != nil || strings.Contains(string(status), ") Z ")
				})
			}
		})
	}
}
