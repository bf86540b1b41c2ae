// Package handle keeps previews and baselines in the state folder, so that the CLI, a hook and any
// server process share them.
package handle

import (
	"crypto/rand"
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iris/iris/internal/state"
)

// A Place is what a handle was made for. Root is a real path, and Path is from there.
type Place struct {
	Root string `json:"root"`
	Path string `json:"path"`
}

// A Store is safe for concurrent use, and must be closed.
type Store struct {
	previews, baselines, servers state.Dir

	mu sync.Mutex
	// server names this process once it has issued a baseline as a server, and leave withdraws that.
	server string
	leave  func()
}

// Open creates nothing until a handle is saved.
func Open(home state.Dir) *Store {
	in := func(name string) state.Dir { return state.Dir(home.Path(name)) }
	return &Store{previews: in("previews"), baselines: in("baselines"), servers: in("servers")}
}

const idBytes = 12

func newID(prefix string) string {
	var id [idBytes]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return prefix + hex.EncodeToString(id[:])
}

// isID keeps a caller's text from naming any other file.
func isID(text, prefix string) bool {
	digits, ok := strings.CutPrefix(text, prefix)
	return ok && len(digits) == 2*idBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// prune removes a folder's files that are too old, and then the oldest until the rest fit. It runs for
// one new id in sixteen, so most saves list nothing.
func prune(dir state.Dir, id string, life time.Duration) {
	const mostBytes, diskBlock = 256 << 20, 4 << 10
	if !strings.HasSuffix(id, "0") {
		return
	}
	var files []os.FileInfo
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var kept int64
	for i, file := range files {
		if kept += file.Size() + diskBlock; i > 0 && kept > mostBytes || time.Since(file.ModTime()) > life {
			_ = os.Remove(dir.Path(file.Name()))
		}
	}
}
