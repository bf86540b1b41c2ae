// Package install finds the packages that a shell command would install. It runs nothing.
package install

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iris/iris/internal/ecosystem"
)

// A Request is one package that a command names.
type Request struct {
	Ecosystem  ecosystem.Ecosystem
	Name, Spec string
	// Registry is the one that the command names, if any.
	Registry string
	// Dir is where the command would run.
	Dir string
	// IsComputed says that the name is known only once the command runs.
	IsComputed bool
	// Pin returns the edit that makes the command take one version. It is nil where that cannot be done in place.
	Pin func(version string) Edit
}

// An Edit replaces a part of the command.
type Edit struct {
	Start, End int
	With       string
}

// Apply makes edits that do not overlap.
func Apply(command string, edits []Edit) string {
	slices.SortFunc(edits, func(a, b Edit) int { return b.Start - a.Start })
	for _, edit := range edits {
		command = command[:edit.Start] + edit.With + command[edit.End:]
	}
	return command
}

// computed stands in a word for what is known only at run time.
const computed = "\ue000"

// A word is one argument, with its place in the command. End is zero if it has none of its own.
type word struct {
	text       string
	start, end int
}

// A call is one simple command, with what it has found so far.
type call struct {
	*shell
	words []word
	// variables are those set for this command alone.
	variables map[string]string
}

// programOf returns what a package manager, or a program that runs another, does with its arguments.
func programOf(name string) func(call) {
	name = strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/")))
	for _, ending := range []string{".exe", ".cmd", ".bat", ".ps1"} {
		name = strings.TrimSuffix(name, ending)
	}
	name, _, _ = strings.Cut(strings.TrimRight(name, "0123456789."), "@")
	if valued, wraps := wrappers[name]; wraps {
		return func(c call) { c.unwrap(name, valued) }
	}
	return map[string]func(call){
		"npm": call.npm, "npx": call.npx, "pnpm": call.pnpm, "pnpx": call.npx, "yarn": call.yarn, "bun": call.bun, "bunx": call.npx, "deno": call.deno,
		"pip": call.pip, "python": call.python, "py": call.python, "pypy": call.python, "uv": call.uv, "uvx": call.uvx, "pipx": call.pipx,
		"poetry": call.poetry, "pdm": call.poetry, "pipenv": call.pipenv,
		"go": call.golang, "cargo": call.cargo, "gem": call.gem, "bundle": call.bundle, "bundler": call.bundle, "dotnet": call.dotnet, "nuget": call.nuget, "mvn": call.maven, "mvnw": call.maven,
		"sh": call.subshell, "bash": call.subshell, "zsh": call.subshell, "dash": call.subshell, "su": call.subshell, "pwsh": call.subshell, "powershell": call.subshell, "cmd": call.subshell,
		"eval": call.eval, "cd": call.cd, "pushd": call.cd,
	}[name]
}

// run takes the first word for the program.
func (c call) run(words []word) {
	if len(words) > 0 {
		if program := programOf(words[0].text); program != nil {
			c.words = words[1:]
			program(c)
		}
	}
}

func (c call) variable(names ...string) string {
	for _, name := range names {
		if value := cmp.Or(c.variables[name], c.shell.variables[name]); value != "" {
			return value
		}
	}
	return ""
}

// add takes a request from a word. Pinned is that word with a %s for the version, or "".
func (c call) add(r Request, from word, pinned string) {
	r.IsComputed, r.Dir = strings.Contains(r.Name+r.Spec, computed), c.dir
	if r.IsComputed {
		r.Name, r.Spec = strings.ReplaceAll(r.Name, computed, "…"), ""
	} else if !r.Ecosystem.IsName(r.Name) || !ecosystem.IsSpec(r.Spec) {
		return
	}
	if from.end > 0 && pinned != "" {
		r.Pin = func(version string) Edit {
			return Edit{from.start, from.end, quote(strings.Replace(pinned, "%s", version, 1))}
		}
	}
	*c.found = append(*c.found, r)
}

func (c call) cd() {
	if len(c.words) == 1 && !strings.ContainsAny(c.words[0].text, computed+"~") {
		c.dir = c.within(c.words[0].text)
	}
}

func (c call) within(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.dir, dir)
}
