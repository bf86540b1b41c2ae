// Iris-server issues Iris licences, and holds an organisation's terms.
package main

import (
	"os"

	"github.com/iris/iris/internal/issuer/admin"
)

func main() { os.Exit(admin.Main()) }
