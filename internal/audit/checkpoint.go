package audit

import (
	"os"
	"strings"

	"github.com/iris/iris/internal/protocol"
)

// ID tells this log from the others that use the same machine token. It is made on first use.
func (l *Log) ID() (string, error) {
	const name = "id"
	unlock, err := l.dir.Lock(lockName)
	if err != nil {
		return "", err
	}
	defer unlock()
	raw, _ := os.ReadFile(l.dir.Path(name))
	if id := strings.TrimSpace(string(raw)); len(id) == len(NewID()) && strings.Trim(id, "0123456789abcdef") == "" {
		return id, nil
	}
	id := NewID()
	return id, l.dir.WriteDurable(name, []byte(id+"\n"))
}

// Head returns the last record's place in the chain, or false if there is none.
func (l *Log) Head() (protocol.Checkpoint, bool) {
	if _, err := os.Stat(l.dir.Path(headName)); err != nil {
		return protocol.Checkpoint{}, false
	}
	id, err := l.ID()
	s, snapshotErr := l.snapshot()
	s.close()
	return protocol.Checkpoint{Log: id, Seq: s.head.Seq, Hash: s.head.Hash}, err == nil && snapshotErr == nil && s.head.Seq > 0
}
