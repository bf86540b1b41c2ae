package install

import (
	"slices"
	"strings"
)

// arguments are a program's, sorted into options and the others.
type arguments struct {
	options map[string][]word
	// plain are those that are no option. Rest starts at the one where parsing stopped.
	plain, rest []word
}

// parse knows the options that take a value. It stops at the given plain argument, counted from 1, whose
// own arguments follow it; with 0 it reads all.
func parse(words []word, valued string, stopAt int) arguments {
	a, takesValue := arguments{options: map[string][]word{}}, strings.Fields(valued)
	for i, endOfOptions := 0, false; i < len(words); i++ {
		w := words[i]
		name, value, hasValue := strings.Cut(w.text, "=")
		switch {
		case w.text == "--":
			endOfOptions = true
		case endOfOptions || !strings.HasPrefix(w.text, "-"):
			if a.plain = append(a.plain, w); len(a.plain) == stopAt {
				a.rest = words[i:]
				return a
			}
		case !hasValue && slices.Contains(takesValue, name) && i+1 < len(words):
			i++
			a.options[name] = append(a.options[name], words[i])
		default:
			a.options[name] = append(a.options[name], word{text: value})
		}
	}
	return a
}

func (a arguments) all(names ...string) (values []word) {
	for _, name := range names {
		values = append(values, a.options[name]...)
	}
	return values
}

// has is false for an option that is set to false.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.all(names...), func(w word) bool { return w.text != "false" })
}

// value returns the last that is given.
func (a arguments) value(names ...string) word {
	values := a.all(names...)
	return append([]word{{}}, values...)[len(values)]
}

func (a arguments) installsNothing() bool { return a.has("--dry-run", "--help", "-h") }

// after returns the plain arguments that follow a subcommand, given as its words with their alternatives.
func (a arguments) after(subcommand ...string) ([]word, bool) {
	for i, alternatives := range subcommand {
		if i >= len(a.plain) || !slices.Contains(strings.Fields(alternatives), a.plain[i].text) {
			return nil, false
		}
	}
	return a.plain[len(subcommand):], !a.installsNothing()
}

// following is the call that a subcommand's own arguments make.
func (c call) following(valued string, subcommand ...string) (call, bool) {
	a := parse(c.words, valued, len(subcommand))
	_, matches := a.after(subcommand...)
	if matches {
		c.words = a.rest[1:]
	}
	return c, matches
}
