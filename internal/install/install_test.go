package install

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iris/iris/internal/testkit"
)

// Each command's requests, as ECOSYSTEM:NAME@SPEC, with any registry after a >. A ? marks a computed name.
var commands = map[string]string{
	"npm install a @s/b@^1.2 -D --tag next": "npm:a@next npm:@s/b@^1.2",
	"npm --prefix web i -w app a@1 ./local ../x.tgz user/repo b.tgz git+https://g.example/r c@file:../c d@workspace:*": "npm:a@1",
	"npm i alias@npm:real@1": "npm:real@1",
	"cd web && (sudo -u me -E FOO=1 npm add a; yarn add b) | tee":                "npm:a npm:b",
	"CI=1 env -i X=y time timeout 5 nice -n 2 /usr/bin/npm.cmd i a":              "npm:a",
	`if true; then x=$(pnpm add -w --filter app "a@>=1 <2"); fi`:                 "npm:a@>=1 <2",
	`bash -lc 'eval "bun add a"'`:                                                "npm:a",
	"sh <<EOF\nnpm i a\nEOF":                                                     "npm:a",
	"P=a; export Q='b c'; npm i $P $Q @s/{d,e}":                                  "npm:a npm:b npm:c npm:@s/d npm:@s/e",
	"for p in a b; do npm i $p@1; done":                                          "npm:a@1 npm:b@1",
	"npm i $UNSET; pip install $(cat list); echo a | xargs npm i":                "npm:?… PyPI:?… npm:?…",
	"npm i \\\n  a # b":                                                          "npm:a",
	"npx -y a@1 b; npx -p c d; npm exec -- e f; pnpm dlx g; bunx h; yarn dlx i":  "npm:a@1 npm:c npm:e npm:g npm:h npm:i",
	"npx tsc; cd web; npx tsc; npx --no a; npx tsc@1":                            "npm:tsc@1",
	"npm create vite@latest app; npm init @s; yarn create @s/a; npm init -y":     "npm:create-vite@latest npm:@s/create npm:@s/create-a",
	"yarn global add a; yarn workspace w add b; deno add npm:c jsr:@d/e":         "npm:a npm:b npm:c",
	"npm i a --registry=https://r.example; npm_config_registry=http://q npm i b": "npm:a>https://r.example npm:b>http://q",
	"if ($true) { npm install a }":                                               "npm:a",

	`python3.12 -W ignore -m pip install -U 'a[x]>=1,<2' B==2 -r req.txt -e . x.whl "c; os_name=='nt'" 'd @ https://x.example/d'`: "PyPI:a@>=1,<2 PyPI:B@==2 PyPI:c",
	"py -3 -mpip install a; .venv/bin/pip3 install -i https://r.example b":                                                        "PyPI:a PyPI:b>https://r.example",
	"uv add --group dev a; uv pip install b; uv tool install c --with d; uv run --with e pip install f":                           "PyPI:a PyPI:b PyPI:c PyPI:d PyPI:e PyPI:f",
	"uvx a@1 b; uvx --from c==2 d; uv tool run e; pipx run f g; pipx inject h i":                                                  "PyPI:a@1 PyPI:c@==2 PyPI:e PyPI:f PyPI:i",
	"poetry add a@^1.2 b@~1.2.3 -G dev; pipenv install -d c; pdm add d":                                                           "PyPI:a@>=1.2,==1.* PyPI:b@>=1.2.3,==1.2.* PyPI:c PyPI:d",

	"go get -u a.example/b/...@v1 ./... c.example/d@none; go install e.example/f; go run g.example/h@latest i.example/j@1": "Go:a.example/b@v1 Go:g.example/h@latest",
	"GOPRIVATE=a.example go get a.example/b":                                                                  "",
	"cargo +nightly add a@1.2.3 -F x; cargo install b --version 1.0.0; cargo add c --git u":                   "crates.io:a@^1.2.3 crates.io:b@1.0.0",
	"gem install a -v '~> 1' b:2; bundle add c --group test":                                                  "RubyGems:a@~> 1 RubyGems:b@2 RubyGems:c",
	"dotnet add App.csproj package A -v 1; dotnet package add B@2; dotnet tool install -g C; nuget install D": "NuGet:A@1 NuGet:B@2 NuGet:C NuGet:D",
	"./mvnw dependency:get -Dartifact=g.h:a:1:jar":                                                            "Maven:g.h:a@1",

	"npm install; npm ci; npm run install a; npm uninstall a; npm i a --dry-run; npm view a; pip show a; pip install --help; go build ./...; cargo build": "",
	`echo npm install a; git commit -m "npm install a"; grep 'pip install a' x; command -v npx a; python x.py -m pip install a`:                           "",
	"cat > x <<EOF\nnpm install a\nEOF": "",
	`"unclosed`:                         "",
}

func TestWhatACommandWouldInstall(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"node_modules/.bin/tsc": "", "web/a": ""})
	for command, want := range commands {
		var got []string
		for _, r := range Find(command, dir) {
			got = append(got, string(r.Ecosystem)+":"+map[bool]string{true: "?"}[r.IsComputed]+strings.TrimSuffix(strings.TrimSuffix(r.Name+"@"+r.Spec, "@")+">"+r.Registry, ">"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %q\nwant %q", command, strings.Join(got, " "), want)
		}
	}
	if got := Find("(cd x; npm i a); cd web && npm i b", dir); got[0].Dir != filepath.Join(dir, "x") || got[1].Dir != filepath.Join(dir, "web") {
		t.Errorf("got %+v", got)
	}
}

func TestPinningKeepsTheRestOfTheCommand(t *testing.T) {
	for command, want := range map[string]string{
		`cd é && pnpm add -D "a@<2" x@npm:b && ls`: "cd é && pnpm add -D a@9.9 x@npm:b@9.9 && ls",
		`uv add 'a[x]<2' --dev`:                    "uv add 'a[x]==9.9' --dev",
		"go install a.example/b/cmd@latest":        "go install a.example/b/cmd@9.9",
		"gem install a -v 1; gem install b":        "gem install a -v 9.9; gem install b:9.9",
		"cargo add a":                              "cargo add a@=9.9",
		"sh -c 'npm i a'; P=b; npm i $P":           "sh -c 'npm i a'; P=b; npm i $P",
	} {
		var edits []Edit
		for _, r := range Find(command, t.TempDir()) {
			if r.Pin != nil {
				edits = append(edits, r.Pin("9.9"))
			}
		}
		if got := Apply(command, edits); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for command := range commands {
		f.Add(command)
	}
	f.Add("npm i a{1..99999999}; " + strings.Repeat("for a in {1..99}; do ", 9) + "npm i $a" + strings.Repeat("; done", 9))
	f.Add("npm i " + strings.Repeat("{,}", 60))
	f.Fuzz(func(t *testing.T, command string) {
		for _, r := range Find(command, "/absent") {
			if !r.IsComputed && !r.Ecosystem.IsName(r.Name) || r.Pin != nil && !strings.Contains(Apply(command, []Edit{r.Pin("9.9")}), "9.9") {
				t.Errorf("got %+v", r)
			}
		}
	})
}
