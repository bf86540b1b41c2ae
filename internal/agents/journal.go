package agents

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/iris/iris/internal/state"
	"github.com/iris/iris/internal/workspace"
)

// A Journal lets a set-up be undone to the byte. It holds only what Iris replaced, and not the files, which may have credentials.
type Journal struct {
	Files map[string]journalEntry `json:"files"`
	// Folders are those that Iris made.
	Folders []string `json:"folders"`

	home state.Dir
	root string
}

type journalEntry struct {
	// After is the hash of what Iris left, and Back leads from there to what it found.
	After   string     `json:"after"`
	Created bool       `json:"created,omitempty"`
	Back    []byteEdit `json:"back,omitempty"`
}

type byteEdit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	With  []byte `json:"with,omitempty"`
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (j *Journal) file() state.File[Journal] {
	return state.File[Journal]{Name: digestOf([]byte(j.root))[:24] + ".json", Version: 1}
}

// OpenJournal starts an empty one in place of one that cannot be read, since Iris's entries can be found without it.
func OpenJournal(home state.Dir, root string) *Journal {
	j := &Journal{Files: map[string]journalEntry{}, home: state.Dir(home.Path("setup")), root: root}
	if saved, err := j.file().Read(j.home); err == nil && saved.Files != nil {
		j.Files, j.Folders = saved.Files, saved.Folders
	}
	return j
}

func (j *Journal) read(name string) (content []byte, exists bool) {
	location, _ := workspace.Resolve(filepath.Join(j.root, name))
	content, err := workspace.ReadBounded(location.Path, largestDocument)
	return content, err == nil
}

// original returns what a file was before Iris, if nobody has edited it since.
func (j *Journal) original(name string) (content []byte, existed, known bool) {
	content, exists := j.read(name)
	entry, known := j.Files[name]
	if !known || entry.After != digestOf(content) {
		return content, exists, false
	}
	for _, edit := range slices.Backward(entry.Back) {
		if edit.Start < 0 || edit.Start > edit.End || edit.End > len(content) {
			return nil, exists, false
		}
		content = slices.Concat(content[:edit.Start], edit.With, content[edit.End:])
	}
	return content, !entry.Created, true
}

// Track runs an edit of a file, and notes how to take it back.
func (j *Journal) Track(name string, edit func() error) error {
	before, existed, known := j.original(name)
	was, _ := j.read(name)
	var missing []string
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(j.root, dir)); err != nil {
			missing = append(missing, dir)
		}
	}
	err := edit()
	after, _ := j.read(name)
	if slices.Equal(was, after) {
		return err
	}
	entry := journalEntry{After: digestOf(after), Created: !existed, Back: editsFrom(after, before)}
	if _, wasTracked := j.Files[name]; known || !wasTracked {
		j.Files[name] = entry
	}
	j.Folders = append(j.Folders, missing...)
	return errors.Join(err, j.file().Write(j.home, *j))
}

// editsFrom compares lines, which holds for any encoding.
func editsFrom(from, to []byte) (edits []byteEdit) {
	for _, e := range udiff.Lines(string(from), string(to)) {
		edits = append(edits, byteEdit{e.Start, e.End, []byte(e.New)})
	}
	return edits
}

// Restore puts a file back as it was, unless someone has edited it since.
func (j *Journal) Restore(name string, dryRun bool) (restored bool, err error) {
	before, existed, known := j.original(name)
	if !known || dryRun {
		return known, nil
	}
	file, err := openText(j.root, name)
	if err == nil && existed {
		err = file.replace(before)
	} else if err == nil {
		err = os.Remove(file.path)
	}
	return err == nil, err
}

// Forget ends the tracking of some files, and removes the folders that Iris made and that are now empty.
func (j *Journal) Forget(names []string) error {
	for _, name := range names {
		delete(j.Files, name)
	}
	slices.SortFunc(j.Folders, func(a, b string) int { return len(b) - len(a) })
	j.Folders = slices.DeleteFunc(j.Folders, func(dir string) bool { return os.Remove(filepath.Join(j.root, dir)) == nil })
	if len(j.Files) == 0 {
		return j.file().Remove(j.home)
	}
	return j.file().Write(j.home, *j)
}
