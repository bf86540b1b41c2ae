package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/iris/iris/internal/state"
)

// A cache keeps one summary to a file, under a hash of all that the summary depends on. The empty
// cache keeps nothing. An entry that is damaged or cannot be written is only a miss.
type cache string

func keyOf(j job, settingsJSON []byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s\x00%s\x00%s\x00", analyserVersion(), j.Path, settingsJSON)
	hash.Write(j.Source)
	return hex.EncodeToString(hash.Sum(nil)[:20])
}

func (c cache) shard(key string) state.Dir { return state.Dir(state.Dir(c).Path(key[:2])) }

func checksum(content []byte) []byte { return fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(content)) }

func (c cache) get(key string) (s summary, found bool) {
	if c == "" {
		return s, false
	}
	raw, _ := os.ReadFile(c.shard(key).Path(key))
	sum, content, _ := bytes.Cut(raw, []byte(" "))
	if !bytes.Equal(sum, checksum(content)) || json.Unmarshal(content, &s) != nil {
		return summary{}, false
	}
	return s, true
}

func (c cache) put(key string, s summary) {
	if content, err := json.Marshal(s); err == nil && c != "" && s.Failure == "" {
		_ = c.shard(key).WriteDisposable(key, bytes.Join([][]byte{checksum(content), content}, []byte(" ")))
	}
}
