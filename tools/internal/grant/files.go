package grant

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/iris/iris/internal/workspace"
)

var (
	errOutsideRoot = errors.New("it is a link that leaves the root")
	errIsLink      = errors.New("it changed while it was being opened")
	errNotUTF8     = errors.New("its name is not valid UTF-8")
)

// readOnly hides an os.File's other methods, among them a listing that withholds nothing.
type readOnly struct{ fs.File }

// Open implements fs.FS. It opens regular files and folders alone, so it never waits.
func (g *Grant) Open(name string) (fs.File, error) {
	file, _, err := g.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return readOnly{file}, nil
}

// ReadDir implements fs.ReadDirFS, and leaves out what is withheld.
func (g *Grant) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, resolved, err := g.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return g.hidesEntry(path.Join(resolved, entry.Name()), entry) }), err
}

// open returns a file with the path that it really has. That path is the one judged, and the file is
// then reached without following any link, so a link that appears in between leads nowhere.
func (g *Grant) open(name string) (*os.File, string, error) {
	switch {
	case g.root == nil:
		return nil, "", fs.ErrPermission
	case !utf8.ValidString(name):
		return nil, "", errNotUTF8
	case !fs.ValidPath(name):
		return nil, "", fs.ErrInvalid
	}
	file, isFolder, err := openWithoutLinks(g.root, name)
	if errors.Is(err, errIsLink) {
		if name, err = g.follow(name); err != nil {
			return nil, "", err
		}
		file, isFolder, err = openWithoutLinks(g.root, name)
	}
	if barred := g.bars(name, isFolder); barred != nil {
		_ = file.Close() // safe on nil
		return nil, "", barred
	}
	return file, name, err
}

// follow resolves a path's links, none of which may be withheld or lead out of the root.
func (g *Grant) follow(name string) (string, error) {
	root := g.terms.View.Root
	location, err := workspace.Resolve(g.absolute(name))
	for _, link := range location.Links {
		if linkName, inRoot := workspace.Within(root, link); inRoot && g.withholds(linkName, false) {
			return "", fs.ErrNotExist
		}
	}
	resolved, inRoot := workspace.Within(root, location.Path)
	if !inRoot {
		return "", errOutsideRoot
	}
	return resolved, err
}

func (g *Grant) absolute(name string) string { return filepath.Join(g.terms.View.Root, name) }

// openWithoutLinks goes down one folder at a time, and checks that what it opened is what it had
// just seen not to be a link. os.Root alone would follow a link that stays inside the root.
func openWithoutLinks(dir *os.Root, name string) (file *os.File, isFolder bool, err error) {
	first, rest, deeper := strings.Cut(name, "/")
	seen, err := dir.Lstat(first)
	switch {
	case err != nil:
		return nil, false, err
	case seen.Mode()&fs.ModeSymlink != 0:
		return nil, false, errIsLink
	case deeper && !seen.IsDir():
		return nil, false, syscall.ENOTDIR
	case !seen.IsDir() && !seen.Mode().IsRegular():
		return nil, false, workspace.ErrNotRegular
	case deeper:
		return openBelow(dir, first, seen, rest)
	}
	if file, err = dir.OpenFile(first, workspace.ReadFlags, 0); err != nil {
		return nil, seen.IsDir(), err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) {
		_ = file.Close()
		return nil, false, errIsLink
	}
	return file, seen.IsDir(), nil
}

func openBelow(dir *os.Root, folder string, seen fs.FileInfo, rest string) (*os.File, bool, error) {
	inner, err := dir.OpenRoot(folder)
	if err != nil {
		return nil, false, err
	}
	defer inner.Close()
	if opened, err := inner.Stat("."); err != nil || !os.SameFile(seen, opened) {
		return nil, false, errIsLink
	}
	return openWithoutLinks(inner, rest)
}
