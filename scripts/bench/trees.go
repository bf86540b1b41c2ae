//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }
func (b *bench) tree() string            { return b.path("tree") }
func (b *bench) iris() string            { return b.path("iris") }
func (b *bench) peer(name string) string { return b.path("peers/node_modules/.bin/" + name) }

func (b *bench) prepare() {
	b.run(".", "go", "build", "-o", b.iris(), "./cmd/iris")
	b.run(".", b.iris(), "auth", "login", "--local")
	b.run(".", "npm", "install", "--silent", "--prefix", b.path("peers"), "@biomejs/biome", "oxlint", "eslint@9", "@eslint/js@9")
	b.write(b.path("peers/eslint.config.cjs"), []byte(`module.exports = [require("@eslint/js").configs.recommended];`))
	npm := filepath.Join(b.run(".", "npm", "root", "--global").output, "npm")
	for _, name := range b.filesOf(npm) {
		// node_modules is renamed, so that every tool reads it.
		b.write(filepath.Join(b.tree(), strings.ReplaceAll(name, "node_modules", "deps")), b.read(filepath.Join(npm, name)))
	}
	version := func(program string) string {
		return strings.TrimPrefix(strings.TrimPrefix(b.run(".", program, "--version").output, "Version: "), "v")
	}
	b.printf("npm %s: %d files. Biome %s, ESLint %s, oxlint %s, Node %s.\n\n",
		version("npm"), len(b.filesOf(b.tree())), version(b.peer("biome")), version(b.peer("eslint")), version(b.peer("oxlint")), version("node"))
}

func (b *bench) filesOf(dir string) (names []string) {
	b.fail(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".js", ".cjs", ".mjs"}, filepath.Ext(name)) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (b *bench) read(file string) []byte {
	content, err := os.ReadFile(file)
	b.fail(err)
	return content
}

func (b *bench) write(file string, content []byte) {
	if b.err == nil {
		b.fail(os.MkdirAll(filepath.Dir(file), 0o755))
		b.fail(os.WriteFile(file, content, 0o644))
	}
}

func (b *bench) edit(file string) {
	b.write(file, fmt.Appendf(b.read(file), "// %d\n", time.Now().UnixNano()))
}

func (b *bench) fileOf300Lines() string {
	for _, name := range b.filesOf(filepath.Join(b.tree(), "lib")) {
		file := filepath.Join(b.tree(), "lib", name)
		if lines := bytes.Count(b.read(file), []byte("\n")); 290 <= lines && lines <= 330 {
			return file
		}
	}
	b.fail(fmt.Errorf("npm has no file of about 300 lines"))
	return ""
}

// copyTree brings the number of copies up to a count.
func (b *bench) copyTree(count int) {
	for i := range count {
		dir := b.path(fmt.Sprint("copies/", i))
		if _, err := os.Stat(dir); err != nil && b.err == nil {
			b.fail(os.CopyFS(dir, os.DirFS(b.tree())))
		}
	}
}
