package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/iris/iris/internal/ecosystem"
)

var (
	comment = regexp.MustCompile(`(?:^|\s)#.*`)
	option  = regexp.MustCompile(`^(--[a-z-]+|-[a-z])[\s=]*(.*)`)
	// A compiled file says what each package is there for: another package, or a file of the project's.
	viaOwnFile = regexp.MustCompile(`\s-r \S|\((?:\S*/)?(?:pyproject\.toml|setup\.\w+)\)`)
	localName  = regexp.MustCompile(`^([\w.-]+)\s*(?:\[[^\]]*\])?\s*@|#egg=([\w.-]+)`)
)

// A requirementsReader follows the files that one includes.
type requirementsReader struct {
	entries []Entry
	index   string
	seen    map[string]bool
}

func readRequirements(f File) ([]Entry, error) {
	r := &requirementsReader{seen: map[string]bool{f.name: true}}
	err := r.read(f)
	for i := range r.entries {
		r.entries[i].Registry = r.index
	}
	return r.entries, err
}

func (r *requirementsReader) read(f File) error {
	lines := strings.Split(string(f.text), "\n")
	for i := 0; i < len(lines); i++ {
		line, number := strings.TrimSpace(comment.ReplaceAllString(lines[i], "")), i+1
		for strings.HasSuffix(line, `\`) && i+1 < len(lines) {
			i++
			line = line[:len(line)-1] + " " + strings.TrimSpace(comment.ReplaceAllString(lines[i], ""))
		}
		end := i + 1
		for end < len(lines) && line != "" && strings.HasPrefix(lines[end], "  ") && strings.HasPrefix(strings.TrimSpace(lines[end]), "#") {
			end++
		}
		notes := comment.FindString(lines[i]) + strings.Join(lines[i+1:end], "")
		if err := r.readLine(f, line, !strings.Contains(notes, "# via") || viaOwnFile.MatchString(notes)); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
	}
	return nil
}

func (r *requirementsReader) readLine(f File, line string, direct bool) error {
	if given := option.FindStringSubmatch(line); given != nil {
		return r.obey(f, given[1], given[2])
	}
	line, _, _ = strings.Cut(line, " --")
	switch name, spec, fromIndex := ecosystem.SplitRequirement(line); {
	case line == "":
	case fromIndex && strings.HasPrefix(spec, "=="):
		r.entries = append(r.entries, entry(name, ecosystem.PyPI.Exact(spec), direct))
	case fromIndex:
		r.entries = append(r.entries, entry(name, "", direct))
	case strings.ContainsAny(line, `/\@`) || line[0] == '.' || !strings.ContainsAny(line, " =<>"):
		r.addLocal(line)
	default:
		return errors.New("is no requirement")
	}
	return nil
}

// addLocal keeps the address out, since it may hold a credential.
func (r *requirementsReader) addLocal(source string) {
	e := entry("(unnamed)", "", true)
	if named := localName.FindStringSubmatch(source); named != nil {
		e.Name = cmp.Or(named[1], named[2])
	}
	e.Local = true
	r.entries = append(r.entries, e)
}

func (r *requirementsReader) obey(f File, name, value string) error {
	switch name {
	case "-i", "--index-url":
		r.index = value
	case "-e", "--editable":
		r.addLocal(value)
	case "-r", "--requirement":
		included := f.beside(value)
		if included.files == nil {
			return fmt.Errorf("includes %s, which cannot be read", value)
		}
		if !r.seen[included.name] {
			r.seen[included.name] = true
			if err := r.read(included); err != nil {
				return fmt.Errorf("includes %s, whose %w", value, err)
			}
		}
	}
	return nil
}
