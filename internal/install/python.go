package install

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iris/iris/internal/ecosystem"
)

const pythonValued = "-r --requirement --requirements -c --constraint --constraints -e --editable -i --index-url --extra-index-url -f --find-links -t --target --prefix --root --src " +
	"--platform --python-version --implementation --abi --only-binary --no-binary --upgrade-strategy --progress-bar --log --proxy --retries --timeout --cert --trusted-host " +
	"--cache-dir --report -C --config-settings -d --dest --python -p --group -G --optional --extra --extras -E --index --default-index --source --package --project --directory " +
	"--with --from --spec --script --marker -m --branch --tag --rev --suffix --pip-args --categories --root-user-action --use-feature --exclude-newer --resolution --prerelease " +
	"--link-mode --index-strategy --env-file --with-requirements --with-editable --bounds --override --color --config-file --python-platform --upgrade-package -P"

func (c call) python() {
	if at := slices.IndexFunc(c.words, func(w word) bool { return strings.HasPrefix(w.text, "-m") }); at >= 0 && parse(c.words[:at], "-W -X", 0).plain == nil {
		words := slices.Clone(c.words[at:])
		if words[0].text = words[0].text[len("-m"):]; words[0].text == "" {
			words = words[1:]
		}
		c.run(words)
	}
}

func (c call) pip() {
	a := parse(c.words, pythonValued, 0)
	if specs, ok := a.after("install download wheel"); ok {
		c.addPython(a, specs)
	}
}

func (c call) uv() {
	a := parse(c.words, pythonValued, 0)
	for _, subcommand := range [][]string{{"add"}, {"pip", "install"}, {"tool", "install"}} {
		if specs, ok := a.after(subcommand...); ok && !a.has("--workspace") {
			c.addPython(a, append(specs, a.all("--with")...))
		}
	}
	if inner, ok := c.following(pythonValued, "tool", "run"); ok {
		inner.uvx()
	}
	c.runInEnvironment()
}

// runInEnvironment is the run subcommand of uv, Poetry and Pipenv.
func (c call) runInEnvironment() {
	if inner, ok := c.following(pythonValued, "run"); ok {
		a := parse(inner.words, pythonValued, 1)
		c.addPython(a, a.all("--with"))
		c.run(a.rest)
	}
}

func (c call) uvx() {
	a := parse(c.words, pythonValued, 1)
	specs := a.all("--from", "--spec")
	if specs == nil {
		specs = a.plain
	}
	if !a.installsNothing() {
		c.addPython(a, append(specs, a.all("--with")...))
	}
}

func (c call) pipx() {
	a := parse(c.words, pythonValued, 0)
	if specs, ok := a.after("install"); ok {
		c.addPython(a, specs)
	} else if specs, ok := a.after("inject"); ok && len(specs) > 0 {
		c.addPython(a, specs[1:])
	} else if inner, ok := c.following(pythonValued, "run"); ok {
		inner.uvx()
	}
}

func (c call) poetry() {
	a := parse(c.words, strings.Replace(pythonValued, " -d ", " -dG ", 1), 0)
	if specs, ok := a.after("add"); ok {
		c.addPython(a, specs)
	}
	c.runInEnvironment()
}

func (c call) pipenv() {
	a := parse(c.words, strings.Replace(pythonValued, " -d ", " ", 1), 0)
	if specs, ok := a.after("install"); ok {
		c.addPython(a, specs)
	}
	c.runInEnvironment()
}

func (c call) addPython(a arguments, specs []word) {
	index := a.value("--extra-index-url", "-f", "--find-links", "--source", "--index", "--default-index", "-i", "--index-url").text
	if _, address, isNamed := strings.Cut(index, "="); isNamed {
		index = address
	}
	for _, w := range specs {
		named, version := w.text, ""
		// Poetry and uvx write name@version. An address after the @ is no version.
		if before, after, found := strings.Cut(w.text, "@"); found {
			named, version = before, poetryRange(after)
		}
		name, spec, fromIndex := ecosystem.SplitRequirement(named)
		if strings.Contains(w.text, computed) && !strings.Contains(w.text, "/") {
			name, fromIndex = w.text, true
		}
		if fromIndex && !a.has("--no-index") {
			withExtras, _, _ := strings.Cut(strings.Map(func(r rune) rune {
				return cmp.Or(map[rune]rune{'<': '=', '>': '=', '~': '=', '!': '=', ';': '='}[r], r)
			}, named), "=")
			c.add(Request{Ecosystem: ecosystem.PyPI, Name: name, Spec: cmp.Or(version, spec), Registry: cmp.Or(index, c.variable("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_EXTRA_INDEX_URL"))},
				w, strings.TrimSpace(withExtras)+"==%s")
		}
	}
}

// poetryRange puts ^1.2 and ~1.2 as pip would.
func poetryRange(spec string) string {
	if spec = strings.TrimSpace(spec); len(spec) < 2 || !strings.ContainsAny(spec[:1], "^~") || spec[1] == '=' {
		return spec
	}
	parts, fixed := strings.Split(spec[1:], "."), 2
	if spec[0] == '^' {
		fixed = 1 + max(slices.IndexFunc(parts, func(part string) bool { return part != "0" }), 0)
	}
	return ">=" + spec[1:] + ",==" + strings.Join(parts[:min(fixed, len(parts))], ".") + ".*"
}
