package audit

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/iris/iris/internal/state"
)

const segmentSuffix = ".jsonl"

// segmentName is the number of the file's first record, padded so that name order is record order.
func segmentName(firstSeq uint64) string { return fmt.Sprintf("%012d%s", firstSeq, segmentSuffix) }

func (l *Log) segments() ([]string, error) {
	entries, err := os.ReadDir(string(l.dir))
	if state.IsAbsent(err) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), segmentSuffix) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// A tail is how a segment ends.
type tail struct {
	// end is the offset just after the last newline.
	end      int64
	lastLine []byte
	// torn is what follows it: the start of a record whose writer was stopped.
	torn []byte
}

// readTail reads backwards, so that appending costs the same however long the log is.
func readTail(path string) (tail, error) {
	file, err := os.Open(path)
	if err != nil {
		return tail{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return tail{}, err
	}
	for window := int64(4 << 10); ; window *= 8 {
		start := max(info.Size()-window, 0)
		chunk := make([]byte, info.Size()-start)
		if _, err := file.ReadAt(chunk, start); err != nil {
			return tail{}, err
		}
		last := bytes.LastIndexByte(chunk, '\n')
		before := bytes.LastIndexByte(chunk[:max(last, 0)], '\n')
		if before >= 0 || start == 0 {
			return tail{end: start + int64(last) + 1, lastLine: chunk[before+1 : max(last, 0)], torn: chunk[last+1:]}, nil
		}
	}
}
