package tools

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/iris/iris/internal/audit"
	"github.com/iris/iris/internal/secret"
	"github.com/iris/iris/policy"
	"github.com/iris/iris/tools/internal/builtin"
)

const (
	longestLoggedValue  = 512
	mostLoggedArguments = 32
)

func (g *Gateway) recordDecision(f *facts, decision policy.Decision) error {
	input := f.input
	var hashed bool
	input.Call.Arguments, hashed = f.loggedArguments()
	whole, err := json.Marshal(input)
	if err != nil {
		return err
	}
	result, err := json.Marshal(decision)
	if err != nil {
		return err
	}
	masked := secret.MaskJSON(whole)
	entry := audit.Decision{
		Root: f.view.Root, Client: input.Call.Client, Subject: input.Licence.Subject, Verdict: "allow",
		Policy: map[string]string{"builtin": g.engine.Digest()}, Input: masked, Inexact: hashed || !bytes.Equal(masked, whole), Result: result,
	}
	entry.Top, entry.Email = f.topOf(f.folders[0]), input.Licence.Email
	if len(f.paths) > 1 {
		entry.Spellings = f.paths[1:]
	}
	for _, l := range input.Layers {
		entry.Policy[digestKey(l)] = l.Digest
	}
	if decision.Refusal != nil {
		entry.Verdict, entry.Code = "refuse", decision.Refusal.Code
	}
	record := g.recordFor(f, audit.TypeDecision)
	if record.Decision = &entry; decision.Grant != nil && decision.Grant.Write {
		return g.log.AppendSynced(record)
	}
	return g.log.Append(record)
}

func (g *Gateway) recordFor(f *facts, recordType string) audit.Record {
	return audit.Record{Type: recordType, Session: cmp.Or(f.sessionKey, g.session), DecisionID: f.id, Tool: f.tool.Name, Projects: f.input.Repository.ProjectIDs}
}

func (g *Gateway) auditProblem(err error) *policy.Problem {
	return &policy.Problem{
		Reason: fmt.Sprintf("The audit log cannot be written: %v.", err),
		Remedy: fmt.Sprintf("Free some disk space or make %s writable, then call again.", g.log.Dir()),
	}
}

// loggedArguments replaces what is long, or could be any text at all, with its hash and length.
func (f *facts) loggedArguments() (logged builtin.Arguments, hashed bool) {
	arguments := f.input.Call.Arguments
	if len(arguments) > mostLoggedArguments {
		all, _ := json.Marshal(arguments) // they were decoded from JSON
		return builtin.Arguments{"*": digestOf(all)}, true
	}
	logged = builtin.Arguments{}
	for name, value := range arguments {
		declared := slices.ContainsFunc(f.tool.Accepts(), func(p builtin.Parameter) bool { return p.Name == name && !p.FreeText }) ||
			f.server != nil && isLocation(name, value)
		isText := bytes.ContainsAny(value, `"`)
		if len(value) > longestLoggedValue || len(name) > longestName || isText && !declared {
			name, value, hashed = secret.Excerpt(name, longestName), digestOf(value), true
		}
		logged[name] = value
	}
	return logged, hashed
}

func digestOf(value []byte) json.RawMessage {
	return fmt.Appendf(nil, `{"sha256":"%x","length":%d}`, sha256.Sum256(value), len(value))
}

var (
	locationName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|_)(?:paths?|file_?(?:name|path)|dir|directory|source|destination|url|uri)$`)
	})
	// A query, a fragment or a user's name may be a credential, and with a space it may be prose.
	locations = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[?(?:"[\pL\pN_/\\\\:.~+-]*",?)*\]?$`) })
)

// isLocation picks out, of another server's arguments, those that say where a call acted. Any other text could be anything.
func isLocation(name string, value json.RawMessage) bool {
	return locationName().MatchString(name) && locations().Match(value)
}
