// Package rego holds the built-in policy, its table of tools, and the schema of its input.
package rego

import (
	"embed"
	"io/fs"
)

//go:embed iris input.schema.json
var files embed.FS

// Files returns input.schema.json and, under iris/, the policy as an OPA bundle lays it out.
func Files() fs.FS { return files }
