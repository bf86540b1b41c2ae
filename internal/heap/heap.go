// Package heap holds the one setting of the garbage collector that Iris changes.
package heap

import (
	"os"
	"runtime/debug"
)

// Relax makes collections rarer, unless GOGC says otherwise. Iris keeps a few megabytes alive, so by
// default one decision in fifty would meet a collection, which triples its time.
func Relax() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
