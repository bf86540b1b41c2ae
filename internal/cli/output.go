package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/iris/iris/internal/text"
)

type outputFormat string

const (
	formatText outputFormat = "text"
	formatJSON outputFormat = "json"
)

func (f *outputFormat) String() string { return string(*f) }
func (f *outputFormat) Type() string   { return "format" }

func (f *outputFormat) Set(value string) error {
	if *f = outputFormat(value); *f != formatText && *f != formatJSON {
		return errors.New("it must be text or json")
	}
	return nil
}

// say prints one line. Its arguments stay text: a file's name cannot move the cursor or forge a line.
func say(w io.Writer, format string, args ...any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = text.Printable(s)
		}
	}
	fmt.Fprintf(w, format+"\n", args...)
}

// table lines up the tab-separated columns that rows writes.
func table(w io.Writer, rows func(io.Writer)) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows(columns)
	_ = columns.Flush()
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func isTerminal(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
