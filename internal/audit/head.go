package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/iris/iris/internal/state"
)

const (
	headName = "head"
	// The head is rewritten in place, padded to less than a disk sector so that it cannot tear.
	headSize = 128
)

// A link is a place in the chain. The head file holds the last one, which is how a log that was
// cut short, or whose last line was edited, is told from a whole one.
type link struct {
	Version int    `json:"v"`
	Seq     uint64 `json:"seq"`
	Hash    string `json:"hash"`
}

var origin = link{Version: formatVersion, Hash: strings.Repeat("0", 64)}

// linkOf returns the link that a line forms, or false if the line is not a record.
func linkOf(line []byte) (link, bool) {
	var l link
	if json.Unmarshal(line, &l) != nil || l.Seq == 0 {
		return link{}, false
	}
	return link{Version: formatVersion, Seq: l.Seq, Hash: hashOf(line)}, true
}

// readHead returns false if the head is missing or damaged.
func (l *Log) readHead() (link, bool) {
	var head link
	raw, err := state.ReadFile(l.dir.Path(headName))
	if err != nil || json.Unmarshal(raw, &head) != nil || len(head.Hash) != len(origin.Hash) {
		return origin, false
	}
	return head, true
}

func (l *Log) writeHead(head link) error {
	raw, err := json.Marshal(head)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(l.dir.Path(headName), os.O_WRONLY|os.O_CREATE|state.Unpolled, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%-*s\n", headSize-1, raw)
	return errors.Join(err, file.Close())
}
