package scan

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	vendoredFolders = []string{
		"node_modules", "bower_components", "jspm_packages", ".yarn", "vendor", "_vendor", "third_party", "third-party",
		"site-packages", "dist-packages", ".venv", ".tox", ".nox",
	}
	generatedFolders  = []string{"__generated__", "__pycache__", ".next", ".nuxt", ".svelte-kit", ".angular"}
	generatedSuffixes = []string{".pb.go", ".pb.gw.go", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js", "_pb.ts", "_pb.d.ts"}
)

// IsVendored reports whether a folder of this name holds other people's code.
func IsVendored(folder string) bool { return slices.Contains(vendoredFolders, folder) }

func hasGeneratedName(name string) bool {
	return strings.Contains(name, ".generated.") || slices.ContainsFunc(generatedSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func hasMinifiedName(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return isJavaScript(name) && (strings.HasSuffix(stem, ".min") || strings.HasSuffix(stem, "-min"))
}

func isJavaScript(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(name))
}

const headerBytes = 2 << 10

var (
	// openingComments matches blank lines, line comments, block comments and a docstring.
	openingComments = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\s+|(?://|#)[^\n]*|(?s:/\*.*?(?:\*/|$)|""".*?(?:"""|$)))*`)
	})
	generatedMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)@generated\b|generated[^\n]*do not (?:edit|modify)|do not (?:edit|modify)[^\n]*generated|` +
			`(?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated|^\W*(?:auto-?|automatically )generated (?:by|from|file)`)
	})
)

// hasGeneratedHeader looks for a generator's notice in the comments that open a file.
func hasGeneratedHeader(source []byte) bool {
	header := bytes.ToLower(source[:min(len(source), headerBytes)])
	return bytes.Contains(header, []byte("generated")) && generatedMarker().Match(openingComments().Find(header))
}

// isMinified looks for long lines that are dense with code, so that a long string excludes no file.
func isMinified(name string, source []byte) bool {
	const shortestMinified, averageLine, bytesPerCall = 1000, 250, 150
	return isJavaScript(name) && len(source) > shortestMinified &&
		len(source)/(bytes.Count(source, []byte("\n"))+1) > averageLine && bytes.Count(source, []byte("(")) > len(source)/bytesPerCall
}

var binaryExtensions = strings.Fields(`.png .jpg .jpeg .gif .webp .ico .pdf .zip .gz .tgz .xz .bz2 .jar .woff .woff2 .ttf .otf
	.mp3 .mp4 .wav .so .dll .dylib .exe .a .o .class .pyc .wasm`)

// mayBeText saves opening the files that plainly are not.
func mayBeText(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && !slices.Contains(binaryExtensions, strings.ToLower(path.Ext(entry.Name())))
}
