//go:build unix

package grant

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root can give a file away, and anyone else can keep a group of theirs.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
