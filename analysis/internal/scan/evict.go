package scan

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/iris/iris/internal/state"
)

const (
	maxCacheBytes = 256 << 20
	// A file takes a whole block, however short it is.
	diskBlock = 4 << 10
	// touchLag is how stale an entry's time of last use may be, which spares most hits a write.
	touchLag = time.Hour
	// A scan that nobody has carried on for this long is given up.
	unfinishedLife = 3 * 24 * time.Hour
	sweepInterval  = time.Hour
	// A scan that adds this many entries sweeps at once.
	sweepAfterEntries = 5000
)

func (c cache) unfinished() state.Dir { return state.Dir(state.Dir(c).Path("unfinished")) }

// begin marks a scan as unfinished from its first attempt on, even if this process is killed.
func (c cache) begin(scan string) (finish func()) {
	if c == "" {
		return func() {}
	}
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(scan)))
	if info, err := os.Stat(c.unfinished().Path(name)); err != nil || time.Since(info.ModTime()) > unfinishedLife {
		_ = c.unfinished().WriteDisposable(name, nil)
	}
	return func() { _ = os.Remove(c.unfinished().Path(name)) }
}

// sweepIfDue keeps the cache to its bound without listing it on every scan.
func (c cache) sweepIfDue(added int) {
	const stamp = "swept"
	if c == "" || added == 0 {
		return
	}
	if info, err := os.Stat(state.Dir(c).Path(stamp)); err != nil || added >= sweepAfterEntries || time.Since(info.ModTime()) > sweepInterval {
		_ = state.Dir(c).WriteDisposable(stamp, nil)
		c.sweep(maxCacheBytes)
	}
}

type entry struct {
	path string
	size int64
	used time.Time
}

func entriesIn(dir string) []entry {
	var found []entry
	listed, _ := os.ReadDir(dir)
	for _, each := range listed {
		if info, err := each.Info(); err == nil {
			found = append(found, entry{filepath.Join(dir, each.Name()), (info.Size()/diskBlock + 1) * diskBlock, info.ModTime()})
		}
	}
	return found
}

// sweep removes the entries used longest ago, but none that an unfinished scan may have used.
func (c cache) sweep(limit int64) {
	keepFrom := time.Now().Add(time.Second)
	for _, mark := range entriesIn(string(c.unfinished())) {
		if time.Since(mark.used) > unfinishedLife {
			_ = os.Remove(mark.path)
		} else if from := mark.used.Add(-touchLag); from.Before(keepFrom) {
			keepFrom = from
		}
	}
	var entries []entry
	var total int64
	for shard := range 256 {
		entries = append(entries, entriesIn(string(c.shard(fmt.Sprintf("%02x", shard))))...)
	}
	for _, e := range entries {
		total += e.size
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, e := range entries {
		if total <= limit || !e.used.Before(keepFrom) {
			return
		}
		_ = os.Remove(e.path)
		total -= e.size
	}
}
