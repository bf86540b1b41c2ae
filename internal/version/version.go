// Package version says which build of Iris this is.
package version

import "runtime/debug"

// release is set by the linker, in scripts/release.
var release string

// String is the release's version, else the module's as the Go toolchain recorded it, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
