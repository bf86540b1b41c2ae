package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/iris/iris/internal/text"
	"github.com/iris/iris/internal/workspace"
)

// A document is a host's JSON settings file, edited so that all that is not ours keeps its bytes.
type document struct {
	path   string
	raw    []byte
	source string
	tree   hujson.Value
	indent string
}

const largestDocument = 4 << 20

// openDocument takes a file that is missing or blank for an empty object.
func openDocument(root, name string) (*document, error) {
	location, err := workspace.Resolve(filepath.Join(root, name))
	if _, inRoot := workspace.Within(root, location.Path); err != nil || !inRoot {
		return nil, errors.New("it is a link that leaves the project")
	}
	d := &document{path: location.Path, indent: "  "}
	if d.raw, err = workspace.ReadBounded(d.path, largestDocument); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	decoded, err := text.Decode(d.raw)
	if d.source = string(decoded); err != nil || len(d.raw) == largestDocument {
		return nil, errors.New("it is binary, or larger than 4 MB")
	}
	if len(bytes.TrimSpace(decoded)) == 0 {
		decoded = []byte("{}\n")
	}
	if d.tree, err = hujson.Parse(slices.Clone(decoded)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := d.tree.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(top.Members) > 0 {
		if at := bytes.LastIndexByte(top.Members[0].Name.BeforeExtra, '\n'); at >= 0 {
			d.indent = string(top.Members[0].Name.BeforeExtra[at+1:])
		}
	}
	return d, nil
}

func (d *document) top() *hujson.Object { return d.tree.Value.(*hujson.Object) }

func isNamed(name string) func(hujson.ObjectMember) bool {
	return func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name }
}

// member returns an object's member as a T, which is nil if there is none.
func member[T *hujson.Object | *hujson.Array](object *hujson.Object, name string) (T, error) {
	if object == nil {
		return nil, nil
	}
	at := slices.IndexFunc(object.Members, isNamed(name))
	if at < 0 {
		return nil, nil
	}
	value, ok := object.Members[at].Value.Value.(T)
	if !ok || slices.ContainsFunc(object.Members[at+1:], isNamed(name)) {
		return nil, fmt.Errorf("its %q is repeated, or is not of the type that the host reads", name)
	}
	return value, nil
}

// laidOut parses JSON of our own, indented to stand at a depth.
func (d *document) laidOut(compact string, depth int) hujson.Value {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(compact), strings.Repeat(d.indent, depth), d.indent) // ours is valid
	value, _ := hujson.Parse(indented.Bytes())
	return value
}

func (d *document) lineAt(depth int) hujson.Extra {
	return hujson.Extra("\n" + strings.Repeat(d.indent, depth))
}

// addMember appends to an object that stands at a depth.
func (d *document) addMember(object *hujson.Object, depth int, name, compact string) {
	added := hujson.ObjectMember{Name: hujson.Value{BeforeExtra: d.lineAt(depth + 1), Value: hujson.String(name)}, Value: d.laidOut(compact, depth+1)}
	if added.Value.BeforeExtra = hujson.Extra(" "); len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil {
		added.Value.AfterExtra = hujson.Extra{} // a trailing comma, as the others have
	}
	if object.Members = append(object.Members, added); len(object.AfterExtra) == 0 && len(object.Members) == 1 {
		object.AfterExtra = d.lineAt(depth)
	}
}

func (d *document) addElement(array *hujson.Array, depth int, compact string) {
	added := d.laidOut(compact, depth+1)
	if added.BeforeExtra = d.lineAt(depth + 1); len(array.Elements) > 0 && array.Elements[len(array.Elements)-1].AfterExtra != nil {
		added.AfterExtra = hujson.Extra{}
	}
	if array.Elements = append(array.Elements, added); len(array.AfterExtra) == 0 && len(array.Elements) == 1 {
		array.AfterExtra = d.lineAt(depth)
	}
}

// keepComments moves those that stood before something that is being removed to the end of its list.
func keepComments(before hujson.Extra, end *hujson.Extra) {
	if len(bytes.TrimSpace(before)) > 0 {
		*end = slices.Concat(bytes.TrimRight(before, " \t"), bytes.TrimPrefix(*end, []byte("\n")))
	}
}

func removeMember(object *hujson.Object, name string) {
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
		if isNamed(name)(m) {
			keepComments(m.Name.BeforeExtra, &object.AfterExtra)
		}
		return isNamed(name)(m)
	})
}

func removeElements(array *hujson.Array, gone func(hujson.Value) bool) {
	array.Elements = slices.DeleteFunc(array.Elements, func(element hujson.Value) bool {
		isGone := gone(element)
		if isGone {
			keepComments(element.BeforeExtra, &array.AfterExtra)
		}
		return isGone
	})
}

// save replaces the file in one step.
func (d *document) save() error {
	edited := string(d.tree.Pack())
	same := 0
	for same < min(len(edited), len(d.source)) && edited[same] == d.source[same] {
		same++
	}
	same = strings.LastIndexByte(edited[:same], '\n') + 1
	content, err := text.Splice(d.raw, []text.Edit{{Start: same, End: len(d.source), With: edited[same:]}})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(d.path); err == nil {
		mode = info.Mode()
	}
	temporary, err := os.CreateTemp(filepath.Dir(d.path), ".iris-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), d.path)
}
