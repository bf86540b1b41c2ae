package protocol

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The routes that take a form with a device's or a token's credential.
const (
	BundlePath      = "/policy/bundle"
	CheckpointsPath = "/audit/checkpoints"
	UploadPath      = "/audit/records"

	CredentialParameter = "credential"
	// HeadParameter holds a Checkpoint in a refresh.
	HeadParameter = "audit_head"
	// BundleSeparator stands, in a licence file, before each policy bundle in base64url.
	BundleSeparator = "~"
)

// BundleDigest is the name by which the server, a licence and a member's machine know a policy bundle.
func BundleDigest(bundle []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(bundle)) }

// A BundleReply holds an organisation's policy.
type BundleReply struct {
	Bundle []byte `json:"bundle"`
}

// A Checkpoint is the head that one audit log had at some time.
type Checkpoint struct {
	Log  string `json:"log"`
	Seq  uint64 `json:"seq"`
	Hash string `json:"hash"`
}

func (c Checkpoint) String() string { return fmt.Sprintf("%s:%d:%s", c.Log, c.Seq, c.Hash) }

var checkpointForm = regexp.MustCompile(`^([0-9a-f]{20}):([1-9][0-9]{0,15}):([0-9a-f]{64})$`)

// ParseCheckpoint is the reverse of String.
func ParseCheckpoint(text string) (Checkpoint, bool) {
	parts := checkpointForm.FindStringSubmatch(text)
	if parts == nil {
		return Checkpoint{}, false
	}
	seq, _ := strconv.ParseUint(parts[2], 10, 64) // the form allows nothing else
	return Checkpoint{parts[1], seq, parts[3]}, true
}

// A CheckpointsReply is one page, in order. More says that there is another.
type CheckpointsReply struct {
	Checkpoints []Checkpoint `json:"checkpoints"`
	More        bool         `json:"more"`
}

// An Upload is consecutive records of one log, for one organisation.
type Upload struct {
	Organisation string   `json:"organisation"`
	Log          string   `json:"log"`
	Records      []Record `json:"records"`
}

// A Record has its Line only if it belongs to one of the organisation's projects.
type Record struct {
	Seq  uint64 `json:"seq"`
	Prev string `json:"prev"`
	Hash string `json:"hash"`
	Line string `json:"line,omitempty"`
}

var logIDForm, hashForm = regexp.MustCompile(`^[0-9a-f]{20}$`), regexp.MustCompile(`^[0-9a-f]{64}$`)

// IsLogID reports whether text has the form of one.
func IsLogID(text string) bool { return logIDForm.MatchString(text) }

// IsSound reports whether a record is well formed and, if it has its line, says of it what the line does.
func (r Record) IsSound() bool {
	var own struct {
		Seq  uint64
		Prev string
	}
	return r.Seq > 0 && r.Seq < 1<<53 && hashForm.MatchString(r.Prev) && hashForm.MatchString(r.Hash) &&
		(r.Line == "" || r.Hash == fmt.Sprintf("%x", sha256.Sum256([]byte(r.Line))) && utf8.ValidString(r.Line) && !strings.ContainsAny(r.Line, "\r\n") &&
			strings.HasSuffix(r.Line, "}") && json.Unmarshal([]byte(r.Line), &own) == nil && own.Seq == r.Seq && own.Prev == r.Prev)
}

// An UploadReply gives the last record that the server has. The next upload starts after it.
type UploadReply struct {
	Through uint64 `json:"through"`
}
