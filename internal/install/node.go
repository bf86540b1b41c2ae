package install

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/iris/iris/internal/ecosystem"
)

const (
	nodeValued = "--registry --prefix --tag --cache --loglevel --omit --include --userconfig --save-prefix --install-strategy --before --cpu --os --otp " +
		"--filter -F --dir -C --cwd --reporter --store-dir --network-timeout --mode --package --call --allow-build "
	npmValued = nodeValued + "-w --workspace"
)

func (c call) npm() {
	a := parse(c.words, npmValued, 0)
	if specs, ok := a.after("install i add in ins inst insta instal isnt isnta isntal isntall install-test it"); ok {
		c.addNode(a, specs)
	}
	c.execOrCreate(npmValued, "exec x", "create init innit")
}

func (c call) pnpm() {
	a := parse(c.words, nodeValued, 0)
	if specs, ok := a.after("add install i update up upgrade"); ok && !a.has("--workspace") {
		c.addNode(a, specs)
	}
	c.execOrCreate(nodeValued, "dlx", "create")
}

func (c call) yarn() {
	a := parse(c.words, nodeValued, 0)
	if len(a.plain) > 2 && a.plain[0].text == "workspace" {
		a.plain = a.plain[2:]
	} else if rest, isGlobal := a.after("global"); isGlobal {
		a.plain = rest
	}
	if specs, ok := a.after("add up upgrade"); ok {
		c.addNode(a, specs)
	}
	c.execOrCreate(nodeValued, "dlx", "create")
}

func (c call) bun() {
	a := parse(c.words, nodeValued, 0)
	if specs, ok := a.after("add a install i"); ok {
		c.addNode(a, specs)
	}
	c.execOrCreate(nodeValued, "x", "create")
}

func (c call) deno() {
	a := parse(c.words, "", 0)
	specs, _ := a.after("add install run")
	for _, w := range specs {
		if spec, fromNPM := strings.CutPrefix(w.text, "npm:"); fromNPM {
			c.addNode(a, []word{{text: spec}})
		}
	}
}

func (c call) execOrCreate(valued, exec, create string) {
	if inner, ok := c.following(valued, exec); ok {
		inner.npx()
	}
	// An initialiser called foo is the package create-foo.
	a := parse(c.words, valued, 2)
	if named, ok := a.after(create); ok && len(named) > 0 {
		name, version := splitNode(named[0].text)
		if scope, own, isScoped := strings.Cut(name, "/"); isScoped {
			name = scope + "/create-" + own
		} else if strings.HasPrefix(name, "@") {
			name += "/create"
		} else {
			name = "create-" + name
		}
		c.addNode(a, []word{{text: name + "@" + version}})
	}
}

func (c call) npx() {
	a := parse(c.words, npmValued+" -p -c", 1)
	specs := a.all("-p", "--package")
	if specs == nil && len(a.plain) > 0 && !c.isInstalled(a.plain[0].text) {
		specs = a.plain
	}
	if !a.has("--no", "--no-install", "--offline") && !a.installsNothing() {
		c.addNode(a, specs)
	}
	if len(a.rest) > 1 {
		c.run(a.rest)
	}
}

// isInstalled reports whether npx would find a program in the project, and so fetch nothing.
func (c call) isInstalled(name string) bool {
	for dir := c.dir; ecosystem.NPM.IsName(name); dir = filepath.Dir(dir) {
		for _, place := range []string{filepath.Join(".bin", name), name} {
			if _, err := os.Stat(filepath.Join(dir, "node_modules", place)); err == nil {
				return true
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

func splitNode(spec string) (name, version string) {
	if at := strings.Index(spec[min(len(spec), 1):], "@") + 1; at > 0 {
		return spec[:at], spec[at+1:]
	}
	return spec, ""
}

func (c call) addNode(a arguments, specs []word) {
	for _, w := range specs {
		name, version := splitNode(w.text)
		alias := ""
		if actual, isAlias := strings.CutPrefix(version, "npm:"); isAlias {
			alias = name + "@npm:"
			name, version = splitNode(actual)
		}
		scope, _, _ := strings.Cut(name, "/")
		registry := cmp.Or(a.value("--"+scope+":registry").text, a.value("--registry").text, c.variable("npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_NPM_REGISTRY_SERVER"))
		if !strings.HasSuffix(name, ".tgz") && !strings.HasSuffix(name, ".tar.gz") && (strings.HasPrefix(name, "@") || !strings.Contains(name, "/")) {
			c.add(Request{Ecosystem: ecosystem.NPM, Name: name, Spec: cmp.Or(version, a.value("--tag").text), Registry: registry}, w, alias+name+"@%s")
		}
	}
}
