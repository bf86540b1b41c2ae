package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/iris/iris/internal/audit"
	"github.com/iris/iris/internal/terminal"
	"github.com/iris/iris/internal/text"
	"github.com/iris/iris/policy"
)

func (a *app) auditCommand() *cobra.Command {
	var limit uint
	log := &cobra.Command{
		Use:     "log",
		Short:   "List the records, oldest first; as JSON, one to a line",
		Example: "  iris audit log -n 20\n  iris audit log --format json | jq 'select(.verdict == \"refuse\")'",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listRecords(limit) },
	}
	log.Flags().UintVarP(&limit, "limit", "n", 0, "show only the last `N` records")
	return terminal.Group("audit", "Read and verify the audit log", log, &cobra.Command{
		Use:     "verify",
		Short:   "Check that no record was changed, removed or reordered",
		Example: "  iris audit verify",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.verifyLog() },
	})
}

func (a *app) listRecords(limit uint) error {
	out := bufio.NewWriter(a.out)
	var last []audit.Line
	empty := true
	for line, err := range a.auditLog().Lines() {
		if err != nil {
			return cmp.Or(out.Flush(), err)
		}
		if empty = false; limit == 0 {
			a.showLine(out, line)
			continue
		}
		line.Raw = slices.Clone(line.Raw)
		if last = append(last, line); uint(len(last)) > limit {
			last = last[1:]
		}
	}
	for _, line := range last {
		a.showLine(out, line)
	}
	if empty {
		terminal.Say(a.errOut, "There are no records in %s.", a.auditLog().Dir())
	}
	return out.Flush()
}

func (a *app) showLine(w io.Writer, line audit.Line) {
	var record audit.Record
	switch {
	case json.Unmarshal(line.Raw, &record) != nil:
		terminal.Say(a.errOut, "%s:%d is not a record; run `iris audit verify`.", line.File, line.Number)
	case a.format == terminal.JSON:
		fmt.Fprintf(w, "%s\n", line.Raw)
	default:
		terminal.Say(w, "%5d  %s  %-8s  %s", record.Seq, record.Time.Format(time.RFC3339), record.Type, strings.Join(describe(record), "  "))
	}
}

func describe(r audit.Record) []string {
	var words []string
	switch {
	case r.Decision != nil:
		words = describeDecision(r)
	case r.Outcome != nil:
		words = []string{r.DecisionID, cmp.Or(r.Outcome.Code, r.Outcome.Status), fmt.Sprintf("%.0f ms", r.Outcome.DurationMS)}
		if files, scanned := r.Outcome.Counts["files"]; scanned {
			words = append(words, text.Count(files, "file")+", "+text.Count(r.Outcome.Counts["findings"], "finding"))
		}
	case r.Auth != nil:
		words = []string{r.Auth.Action, r.Auth.Issuer, r.Auth.Subject}
		if r.Auth.SelfIssued {
			words = []string{r.Auth.Action, "self-issued"}
		}
		if r.Auth.Refused != "" {
			words = append(words, "refused: "+r.Auth.Refused)
		}
	case r.Recovery != nil:
		words = []string{r.Recovery.Reason}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func describeDecision(r audit.Record) []string {
	var input policy.Input
	_ = json.Unmarshal(r.Input, &input) // what cannot be read is left blank; verify finds the damage
	who := "person"
	if input.Call.Agent {
		who = "agent"
	}
	who = strings.TrimSpace(who + " " + r.Client + " via " + input.Call.Surface)
	return []string{r.DecisionID, cmp.Or(r.Code, r.Verdict), strings.TrimSpace(r.Tool + " " + input.Call.Path), "in " + r.Root, "by " + strings.Join(strings.Fields(who), " ")}
}

func (a *app) verifyLog() error {
	v, err := a.auditLog().Verify()
	if err != nil {
		return err
	}
	switch {
	case a.format == terminal.JSON:
		err = terminal.PrintJSON(a.out, v)
	case v.OK:
		terminal.Say(a.out, "The log verifies: %s, head %s.", text.Count(int(v.Records), "record"), v.Head)
		if v.Recoveries > 0 {
			terminal.Say(a.out, "It has %s; `iris audit log` says what each mended.", text.Count(v.Recoveries, "recovery record"))
		}
		for _, notice := range v.Notices {
			terminal.Say(a.out, "%s", notice)
		}
	case v.Break.Line > 0:
		terminal.Say(a.out, "The log is broken at record %d (%s:%d): %s.", v.Break.Seq, v.Break.File, v.Break.Line, v.Break.Reason)
	default:
		terminal.Say(a.out, "The log is broken at record %d: %s.", v.Break.Seq, v.Break.Reason)
	}
	if err == nil && !v.OK {
		return exitFailed
	}
	return err
}
