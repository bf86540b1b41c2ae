package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// A Verification is the result of checking the whole chain.
type Verification struct {
	OK bool `json:"ok"`
	// Records counts those that were read before any break, and Head is the last one's hash.
	Records    uint64   `json:"records"`
	Head       string   `json:"head"`
	Recoveries int      `json:"recoveries"`
	Break      *Break   `json:"break,omitempty"`
	Notices    []string `json:"notices,omitempty"`
}

// A Break is the first place where the chain does not hold.
type Break struct {
	Seq    uint64 `json:"seq"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Verify checks every record against the one before it, and the last against the head.
func (l *Log) Verify() (Verification, error) {
	if _, err := os.Stat(filepath.Dir(l.Dir())); err != nil {
		return Verification{}, fmt.Errorf("there is no state folder to verify: %w", err)
	}
	s, err := l.snapshot()
	if err != nil {
		return Verification{}, err
	}
	v := verifier{Verification: Verification{Head: origin.Hash}, head: s.head}
	if err := l.walk(s, v.follow); err != nil {
		return Verification{}, err
	}
	switch {
	case v.Break != nil:
	case !s.headFound && v.Records > 0:
		v.Break = &Break{Seq: v.Records, File: headName, Reason: "the head is missing or damaged, so the end of the log cannot be checked"}
	case v.Records < s.head.Seq:
		v.Break = &Break{Seq: v.Records + 1, Reason: fmt.Sprintf("the log was cut short: it ends at record %d, and %d were written", v.Records, s.head.Seq)}
	case len(s.segments) == 0:
		v.Notices = append(v.Notices, "There is no log in "+l.Dir()+": nothing was recorded there, or all of it was removed.")
	case len(s.last.torn) > 0:
		v.Notices = append(v.Notices, "The last line is torn: its writer was stopped. The next write drops it and records that.")
	}
	v.OK = v.Break == nil
	return v.Verification, nil
}

type verifier struct {
	Verification
	head     link
	previous Line
}

func (v *verifier) follow(line Line) bool {
	var record struct {
		Version  int      `json:"v"`
		Seq      uint64   `json:"seq"`
		Prev     string   `json:"prev"`
		Type     string   `json:"type"`
		Recovery Recovery `json:"recovery"`
	}
	seq, hash := v.Records+1, hashOf(line.Raw)
	broken := func(seq uint64, at Line, reason string) bool {
		v.Break = &Break{Seq: seq, File: at.File, Line: at.Number, Reason: reason}
		return false
	}
	switch {
	case json.Unmarshal(line.Raw, &record) != nil || record.Version == 0:
		return broken(seq, line, "this line is not a record")
	case record.Seq != seq:
		return broken(seq, line, fmt.Sprintf("record %d stands where %d should: records were removed, added or reordered", record.Seq, seq))
	case record.Prev != v.Head && seq == 1:
		return broken(seq, line, "record 1 was changed")
	case record.Prev != v.Head:
		return broken(seq-1, v.previous, fmt.Sprintf("record %d does not have the hash that record %d gives for it: one of them was changed", seq-1, seq))
	case seq == v.head.Seq && hash != v.head.Hash:
		return broken(seq, line, fmt.Sprintf("record %d does not have the hash that the head gives for it: it was changed", seq))
	case record.Recovery.HeadLost:
		return broken(seq, line, record.Recovery.Reason)
	}
	if record.Type == TypeRecovery {
		v.Recoveries++
	}
	v.Records, v.Head, v.previous = seq, hash, line
	return true
}
