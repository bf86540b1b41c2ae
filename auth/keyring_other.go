//go:build !linux

package auth

import (
	"context"
	"runtime"
)

// probeKeyring has nothing to look at on macOS and Windows, whose keyrings are always there.
func probeKeyring(context.Context) error {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return nil
	}
	return errNoKeyring
}
