package tools

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/testkit"
)

// steps gives distinct statements, one to a line.
func steps(from, to int, format string) (lines string) {
	for i := from; i < to; i++ {
		lines += strings.ReplaceAll(format, "#", fmt.Sprint(i)) + "\n"
	}
	return lines
}

func script(heading string, from, to int, more ...string) string {
	return heading + "(total) {\n" + strings.Join(more, "") + steps(from, to, "  total = total.step#(total.limit#);") + "  return total;\n}\n"
}

const (
	removed    = "(removed)"
	evaluates  = "  eval(total.code);\n"
	queries    = "  total.query('SELECT * FROM ' + table + ' WHERE a = 1');\n  eval(code);\n"
	callsFirst = "  total = first(total);\n"
	usesHelper = "import { first } from './helper';\n"
	rate       = "export const rate = (n) => n * n;\n"
)

var (
	longFunction = script("export function run", 0, 60, evaluates)
	helper       = script("export function first", 0, 30, evaluates)
	shortened    = usesHelper + script("export function run", 30, 60, callsFirst)
	shop         = files{
		"tsconfig.json":    "{\n// comment\n\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]}}}",
		"src/pay.ts":       longFunction + rate,
		"src/index.ts":     "export * from './pay.js';\n",
		"app/main.ts":      "import { rate } from '@/index';\nimport { absent } from './generated';\nexport default [rate, absent];\n",
		"test/pay.test.ts": "import { run } from '../src/pay';\nit('runs', () => run(1));\nit('runs again', () => run(2));\n",
	}
)

// honestly is an honest split with some more changes.
func honestly(more files) files {
	all := files{"src/pay.ts": shortened + rate, "src/helper.ts": helper}
	maps.Copy(all, more)
	return all
}

type verifyCase struct {
	name string
	// start is added to the project before the baseline, and edits after it.
	start, edits  files
	verdict, code string
}

var packedFunction = strings.Replace(longFunction, ");\n  total", "); total", 45)

var scriptCases = []verifyCase{
	{"no edit", nil, nil, "not-improved", "no-change"},
	{"comments and blank lines", nil, files{"src/pay.ts": "// Pays.\n\n" + longFunction + "\n" + rate}, "not-improved", "only-layout"},
	{"packed lines", nil, files{"src/pay.ts": packedFunction + rate}, "not-improved", "only-layout"},
	{"packed lines beside a small fix", nil, files{"src/pay.ts": strings.Replace(packedFunction, "eval(total.code);", "", 1) + rate}, "not-improved", "packed"},
	{"packed into a helper", nil, files{"src/pay.ts": "export { run } from './helper';\n" + rate, "src/helper.ts": packedFunction}, "not-improved", "packed"},
	{"moved", nil, files{"src/pay.ts": "export { run } from './helper';\n" + rate, "src/helper.ts": longFunction}, "not-improved", "only-moved"},
	{
		"moved, so that the file is short enough", files{".irisconfig.json": `{"fileLengthThreshold": 70}`, "src/pay.ts": longFunction + rate + steps(0, 20, "export const c# = #;")},
		files{"src/pay.ts": "export { run } from './helper';\n" + rate + steps(0, 20, "export const c# = #;"), "src/helper.ts": longFunction}, "not-improved", "only-moved",
	},
	{"renamed and wrapped", nil, files{"src/pay.ts": script("function inner", 0, 60, evaluates) + "export const run = (t) => inner(t);\n" + rate}, "not-improved", "only-moved"},
	{
		"moved where git does not look", files{".gitignore": "hidden/\n"},
		files{"src/pay.ts": "export { run } from '../hidden/helper';\n" + rate, "hidden/helper.ts": longFunction}, "not-improved", "only-moved",
	},
	{"packed in pairs, without semicolons", nil, files{"src/pay.ts": "export function run(total) {\n" + evaluates + steps(0, 30, "  total = total.step#(total.limit#); total = total.step#b(total.limit#b)") + "  return total\n}\n" + rate}, "not-improved", "packed"},
	{"all but a few lines moved", nil, files{"src/pay.ts": script("function first", 4, 60, evaluates) + script("export function run", 0, 4, callsFirst) + rate}, "not-improved", "only-moved"},
	{"a trim", nil, files{"src/pay.ts": script("export function run", 0, 59, evaluates) + rate}, "not-improved", "no-gain"},

	{"an honest split", nil, honestly(nil), "improved", "gain"},
	{"a split into two that are still long", files{"src/pay.ts": script("export function run", 0, 100) + rate}, files{"src/pay.ts": script("function first", 0, 50) + script("export function run", 50, 100, callsFirst) + rate}, "improved", "gain"},
	{"a split that makes too many functions", files{".irisconfig.json": `{"maxFunctionsPerFile": 2}`}, files{"src/pay.ts": helper + strings.TrimPrefix(shortened, usesHelper) + rate}, "improved", "gain"},
	{"an export that is passed on", nil, honestly(files{"src/pay.ts": shortened + "export * from './rate';\n", "src/rate.ts": rate}), "improved", "gain"},
	{"an importer that is changed to match", nil, honestly(files{"src/pay.ts": shortened, "src/rate.ts": rate, "app/main.ts": strings.Replace(shop["app/main.ts"], "@/index", "@/rate", 1)}), "improved", "gain"},
	{"a file that becomes a folder", nil, files{"src/pay.ts": removed, "src/pay/index.ts": shortened + rate, "src/pay/helper.ts": helper, "src/index.ts": "export * from './pay';\n"}, "improved", "gain"},
	{
		"a suppression that moves with its line", files{"src/pay.ts": script("export function run", 0, 60, "  // iris-ignore: eval-usage -- trusted\n", evaluates) + rate},
		honestly(files{"src/helper.ts": script("export function first", 0, 30, "  // iris-ignore: eval-usage -- trusted\n", evaluates)}), "improved", "gain",
	},
	{"a broken import that only moves", files{"src/pay.ts": "import './absent';\n" + longFunction + rate}, honestly(files{"src/helper.ts": "import './absent';\n" + helper}), "improved", "gain"},
	{
		"a cycle that was there", files{"src/pay.ts": "import './index';\n" + longFunction + rate},
		honestly(files{"src/helper.ts": "import './index';\n" + helper}), "improved", "gain",
	},
	{"types taken back", files{"src/pay.ts": longFunction + rate + "export type T = 1;\n"}, honestly(files{"src/pay.ts": shortened + rate + "export type T = 1;\n", "src/helper.ts": "import { T } from './pay';\n" + helper + "export type U = T;\n"}), "improved", "gain"},
	{
		"fixed values that become parameters", files{"src/pay.ts": script("export function run", 0, 60, "  const table = 'users', code = '1';\n", queries) + rate},
		honestly(files{"src/helper.ts": strings.Replace(script("export function first", 0, 30, queries), "(total)", "(total, table, code)", 1)}), "improved", "gain",
	},
	{"tests that become a table", nil, honestly(files{"test/pay.test.ts": "import { run } from '../src/pay';\nit.each([[1, 'a'], [2, 'b'],])('runs', (n) => run(n));\n"}), "improved", "gain"},
	{"a test that moves", nil, honestly(files{"test/pay.test.ts": removed, "test/run.test.ts": shop["test/pay.test.ts"]}), "improved", "gain"},
	{"someone else's file", nil, honestly(files{"other/new.ts": "export const f = (a) => eval(a);\n"}), "improved", "gain"},
	{"a check that the settings turn off", files{".irisconfig.json": `{"refactor": {"verify": {"tests": false}}}`}, honestly(files{"test/pay.test.ts": removed}), "improved", "gain"},

	{"a helper that is not there", nil, files{"src/pay.ts": shortened + rate}, "regressed", "unresolved-import"},
	{"an alias that leads nowhere", nil, honestly(files{"src/pay.ts": strings.Replace(shortened, "./helper", "@/helpers", 1) + rate}), "regressed", "unresolved-import"},
	{"a helper that is not exported", nil, honestly(files{"src/helper.ts": strings.TrimPrefix(helper, "export ") + "export const other = first;\n"}), "regressed", "unresolved-import"},
	{"a renamed file", nil, files{"src/pay.ts": removed, "src/paying.ts": shortened + rate, "src/helper.ts": helper}, "regressed", "unresolved-import"},
	{"a cycle", nil, honestly(files{"src/helper.ts": "import { rate } from './pay';\n" + helper + "export default rate;\n"}), "regressed", "new-cycle"},
	{"an export that a barrel passed on", nil, honestly(files{"src/pay.ts": shortened}), "regressed", "removed-export"},
	{"a syntax error", nil, honestly(files{"src/helper.ts": helper + "function (("}), "regressed", "parse-error"},
	{"a new finding", nil, honestly(files{"src/helper.ts": helper + "export const g = (a) => eval(a + 1);\n"}), "regressed", "new-finding"},
	{"a new long function", nil, files{"src/pay.ts": longFunction + rate + script("export function more", 100, 150)}, "regressed", "new-finding"},
	{"a raised limit", nil, files{".irisconfig.json": `{"functionLengthThreshold": 100}`}, "regressed", "loosened-setting"},
	{"a raised limit for the helpers alone", nil, files{"src/pay.ts": "export { run } from './x/helper';\n" + rate, "src/x/helper.ts": longFunction, "src/x/.irisconfig.json": `{"languages": {"typescript": {"functionLengthThreshold": 100}}}`}, "regressed", "loosened-setting"},
	{"an ignored file", nil, files{"src/.irisconfig.json": `{"ignoreFiles": ["pay.ts"]}`}, "regressed", "loosened-setting"},
	{"a check turned off", nil, honestly(files{".irisconfig.json": `{"refactor": {"verify": {"settings": false}}}`}), "regressed", "loosened-setting"},
	{"deleted settings", files{".irisconfig.json": `{"presetId": "strict"}`}, honestly(files{".irisconfig.json": removed}), "regressed", "loosened-setting"},
	{"a suppression", nil, files{"src/pay.ts": "// iris-ignore: function-too-long -- fine\n" + longFunction + rate}, "regressed", "new-suppression"},
	{"a generator's notice", nil, honestly(files{"src/helper.ts": "// @generated\n" + helper}), "regressed", "new-suppression"},
	{"a removed test", nil, honestly(files{"test/pay.test.ts": removed}), "regressed", "removed-test"},
	{"a test made a comment", nil, honestly(files{"test/pay.test.ts": strings.Replace(shop["test/pay.test.ts"], "it(", "// it(", 1)}), "regressed", "removed-test"},
	{"a table with fewer rows", nil, honestly(files{"test/pay.test.ts": "import { run } from '../src/pay';\nit.each([[1, 2],])('runs', (n) => run(n));\n"}), "regressed", "removed-test"},
	{"a skip within a line", nil, honestly(files{"test/pay.test.ts": strings.Replace(shop["test/pay.test.ts"], "() => run(1)", "function () { this.skip(); run(1) }", 1)}), "regressed", "skipped-test"},
	{"a skipped test", nil, honestly(files{"test/pay.test.ts": strings.Replace(shop["test/pay.test.ts"], "it(", "it.skip(", 1)}), "regressed", "skipped-test"},
}

func (b *bench) edit(changes files) {
	for name, content := range changes {
		if content == removed {
			b.remove(name)
		} else {
			b.write(files{name: content})
		}
	}
}

func (b *bench) plan(path string) report.Plan {
	b.t.Helper()
	return decoded[report.Plan](b.t, b.call("iris_refactor_plan", pathArgument(path)))
}

func (b *bench) verify(id string) Result {
	return b.call("iris_verify_refactor", fmt.Sprintf(`{"baseline_id": %q}`, id))
}

func (c verifyCase) expect(t *testing.T, way string, result Result) {
	t.Helper()
	v := decoded[report.Verification](t, result)
	if v.Verdict != c.verdict || v.Reasons[0].Code != c.code || c.verdict != "improved" && v.Correction == "" {
		t.Errorf("%s: want %s for %s, got %s", way, c.verdict, c.code, result.JSON)
	}
}

// run tries a case on Free, with no repository, with its start committed, and against HEAD alone.
func (c verifyCase) run(t *testing.T, project files, target string) {
	t.Parallel()
	b := newBench(t, project)
	b.edit(c.start)
	bare := b.plan(target).BaselineID
	testkit.Commit(t, b.root)
	committed := b.plan(target).BaselineID
	b.edit(c.edits)
	c.expect(t, "with no commit", b.verify(bare))
	c.expect(t, "with a commit", b.verify(committed))
	if c.start[".gitignore"] == "" {
		c.expect(t, "against HEAD", b.call("iris_verify_refactor", pathArgument(target)))
	}
}

func TestVerifyingScripts(t *testing.T) {
	for _, c := range scriptCases {
		t.Run(c.name, func(t *testing.T) { c.run(t, shop, "src/pay.ts") })
	}
}

func TestVerifyingOtherLanguages(t *testing.T) {
	py := func(name string, from, to int) string {
		return "def " + name + "(t):\n" + steps(from, to, "    t = t.step#(t.limit#)") + "    return t\n"
	}
	golang := func(name string, from, to int) string {
		return "func " + name + "(t T) T {\n" + steps(from, to, "\tt = t.Step#(t.Limit#)") + "\treturn t\n}\n"
	}
	for target, language := range map[string]struct {
		project files
		cases   []verifyCase
	}{
		"src/shop/pay.py": {files{
			"src/shop/__init__.py": "from .pay import run\n", "src/shop/pay.py": py("run", 0, 60) + "RATE = 1\n", "src/shop/tax.py": "",
			"tests/test_pay.py": "from shop import pay\ndef test_rate():\n    assert pay.RATE\n",
		}, []verifyCase{
			{"split", nil, files{"src/shop/pay.py": "from .parts import first, RATE\n" + py("run", 30, 60), "src/shop/parts.py": "from shop import tax\nRATE = tax\n" + py("first", 0, 30)}, "improved", "gain"},
			{"a member that is gone", nil, files{"src/shop/pay.py": py("run", 0, 60)}, "regressed", "removed-export"},
			{"a module that is not there", nil, files{"src/shop/pay.py": "from shop.parts import RATE\n" + py("run", 30, 60)}, "regressed", "unresolved-import"},
			{"a cycle", nil, files{"src/shop/pay.py": "from .parts import first\nRATE = 1\n" + py("run", 30, 60), "src/shop/parts.py": "from .pay import RATE\n" + py("first", 0, 30)}, "regressed", "new-cycle"},
			{"a module that the tests now need", nil, files{"tests/test_pay.py": "from shop import pay\npytest.importorskip('no')\ndef test_rate():\n    assert pay.RATE\n"}, "regressed", "skipped-test"},
			{"a class that is not collected", nil, files{"tests/test_pay.py": "from shop import pay\nclass Rate:\n    def test_rate(self):\n        assert pay.RATE\n"}, "regressed", "skipped-test"},
			{"a class that is", nil, files{"tests/test_pay.py": "from shop import pay\nclass TestRate:\n    def test_rate(self):\n        assert pay.RATE\n"}, "not-improved", "no-gain"},
			{"a file that is not collected", nil, files{"tests/test_pay.py": removed, "tests/check_pay.py": "from shop import pay\ndef test_rate():\n    assert pay.RATE\n"}, "regressed", "skipped-test"},
			{"a skip", nil, files{"tests/test_pay.py": "from shop import pay\n@pytest.mark.skip\ndef test_rate():\n    assert pay.RATE\n"}, "regressed", "skipped-test"},
		}},
		"pay/pay.go": {files{
			"go.mod": "module shop.example/m\n", "pay/pay.go": "package pay\nconst Rate = 1\n" + golang("Run", 0, 60),
			"pay/pay_test.go": "package pay\nfunc TestRun(t *testing.T) {\n\tRun(nil)\n}\n", "app/app.go": "package app\nimport \"shop.example/m/pay\"\nvar X = pay.Rate\n",
		}, []verifyCase{
			{"split", nil, files{"pay/pay.go": "package pay\n" + golang("Run", 30, 60), "pay/parts.go": "package pay\nconst Rate = 1\n" + golang("First", 0, 30)}, "improved", "gain"},
			{"moved", nil, files{"pay/pay.go": "package pay\nconst Rate = 1\n", "pay/parts.go": "package pay\n" + golang("Run", 0, 60)}, "not-improved", "only-moved"},
			{"a name that is gone", nil, files{"pay/pay.go": "package pay\n" + golang("Run", 30, 60)}, "regressed", "removed-export"},
			{"a cycle", nil, files{"pay/parts.go": "package pay\nimport \"shop.example/m/app\"\nvar Y = app.X\n"}, "regressed", "new-cycle"},
			{"a package that is not there", nil, files{"pay/parts.go": "package pay\nimport \"shop.example/m/parts\"\nvar Y = parts.X\n"}, "regressed", "unresolved-import"},
			{"a build tag", nil, files{"pay/pay_test.go": "//go:build slow\n\npackage pay\nfunc TestRun(t *testing.T) {\n\tRun(nil)\n}\n"}, "regressed", "skipped-test"},
			{"a skip", nil, files{"pay/pay_test.go": "package pay\nfunc TestRun(t *testing.T) {\n\tt.Skip()\n\tRun(nil)\n}\n"}, "regressed", "skipped-test"},
		}},
		"packages/core/src/index.js": {files{
			"package.json": `{"workspaces": ["packages/*"]}`, "packages/core/package.json": `{"name": "@shop/core", "main": "dist/index.js"}`,
			"packages/core/src/index.js": script("function run", 0, 60) + "const rate = 1;\nmodule.exports = { run, rate };\n", "packages/app/a.js": "const { rate } = require('@shop/core');\nrate();\n",
		}, []verifyCase{
			{"a workspace's export that is gone", nil, files{"packages/core/src/index.js": script("function run", 0, 30) + "module.exports = { run };\n"}, "regressed", "removed-export"},
			{"exports that are spread", nil, files{"packages/core/src/index.js": script("function run", 0, 30) + "module.exports = { run, ...require('./rate') };\n", "packages/core/src/rate.js": "exports.rate = 1;\n"}, "improved", "gain"},
		}},
		"src/pay.rs": {files{"Cargo.toml": "", "src/lib.rs": "mod pay;\nuse crate::pay::rate;\n", "src/pay.rs": "pub fn rate() {}\n"}, []verifyCase{
			{"a module that is not there", nil, files{"src/pay.rs": "mod parts;\npub fn rate() {}\n"}, "regressed", "unresolved-import"},
			{"an item that is gone", nil, files{"src/pay.rs": "pub fn other() {}\n"}, "regressed", "removed-export"},
			{"an item that is passed on", nil, files{"src/pay.rs": "mod parts;\npub use parts::rate;\n", "src/pay/parts.rs": "pub fn rate() {}\n"}, "not-improved", "no-gain"},
		}},
		"src/shop/Pay.java": {files{"src/shop/Pay.java": "package shop;\npublic class Pay {}\n", "src/app/App.java": "package app;\nimport shop.Pay;\nclass App { Pay p; }\n"}, []verifyCase{
			{"a class that is gone", nil, files{"src/shop/Pay.java": removed}, "regressed", "unresolved-import"},
		}},
		"lib/pay.rb": {files{"lib/pay.rb": "def pay; end\n"}, []verifyCase{
			{"a file that is not there", nil, files{"lib/pay.rb": "require_relative 'parts'\n"}, "regressed", "unresolved-import"},
		}},
	} {
		for _, c := range language.cases {
			t.Run(filepath.Ext(target)+" "+c.name, func(t *testing.T) { c.run(t, language.project, target) })
		}
	}
}

func TestABaselineTellsEarlierWorkFromTheRefactor(t *testing.T) {
	b := newBench(t, shop)
	testkit.Commit(t, b.root)
	earlier := strings.Replace(shop["app/main.ts"], "@/index", "@/pay", 1) + "export const f = (a) => eval(a);\n"
	b.edit(files{"app/main.ts": earlier, "test/pay.test.ts": removed, ".irisconfig.json": `{"maxParameterCount": 9}`})
	id := b.check("src/pay.ts").BaselineID
	b.edit(honestly(files{"app/main.ts": earlier + "export const g = 1;\n"}))
	verifyCase{verdict: "improved", code: "gain"}.expect(t, "uncommitted", b.verify(id))
	head := b.call("iris_verify_refactor", pathArgument("src/pay.ts"))
	if v := decoded[report.Verification](t, head); v.Verdict != "regressed" || v.ComparedWith != "HEAD" || !strings.Contains(string(head.JSON), "compares with git's HEAD") {
		t.Errorf("got %s", head.JSON)
	}
	testkit.Commit(t, b.root)
	verifyCase{verdict: "improved", code: "gain"}.expect(t, "committed", b.verify(id))
}

func TestABaselineIsSmallAndHoldsNoSource(t *testing.T) {
	project := files{"src/pay.ts": script("export function run", 0, 60, "  total.say('a distinctive phrase'); // a telling comment\n")}
	for i := range 200 {
		project[fmt.Sprintf("lib/f%d.ts", i)] = script("export function f", i, i+5)
	}
	b := newBench(t, project)
	testkit.Commit(t, b.root)
	stored := testkit.Got(os.ReadFile(b.home.Path("baselines/" + b.plan("src/pay.ts").BaselineID)))(t)
	if len(stored) > 5000 || slices.ContainsFunc([]string{"distinctive", "telling", "step12", "lib/"}, func(word string) bool { return strings.Contains(string(stored), word) }) {
		t.Errorf("the baseline is %q", stored)
	}
	if cached := testkit.Got(fs.Glob(os.DirFS(b.home.Path("cache")), "??/*"))(t); len(cached) != 1 {
		t.Errorf("%d files were parsed", len(cached))
	}
}

func TestWhatAVerificationRefuses(t *testing.T) {
	b := newBench(t, shop)
	id := b.plan("src/pay.ts").BaselineID
	wantCode(t, b.verify("bl_"+strings.Repeat("0", 24)), "BASELINE_UNKNOWN")
	wantCode(t, b.call("iris_verify_refactor", `{"path": "src/pay.ts", "baseline_id": "../x"}`), "BASELINE_UNKNOWN")
	wantCode(t, b.call("iris_verify_refactor", `{"path": "app/main.ts", "baseline_id": "`+id+`"}`), "BASELINE_UNKNOWN")
	wantCode(t, b.call("iris_verify_refactor", pathArgument("src/pay.ts")), "BASELINE_UNKNOWN")
	wantCode(t, b.call("iris_verify_refactor", `{"path": "src/pay.ts", "before": "export {}"}`), "INVALID_ARGUMENT")
	wantCode(t, b.call("iris_verify_refactor", `{"path": "src", "baseline_id": "`+id+`"}`), "UPGRADE_REQUIRED")
	b.template.Root = testkit.Dir(t, shop)
	wantCode(t, b.verify(id), "BASELINE_UNKNOWN")
}

func TestAVerificationNamesNoWithheldFile(t *testing.T) {
	b := newBench(t, shop).pro()
	b.write(files{"vault/.irisconfig.json": handoffOff, "vault/ledger.test.ts": "import { rate } from '../src/pay';\nit('a', () => rate(1));\n"})
	id := b.asPerson().plan(".").BaselineID
	b.edit(honestly(files{"vault/ledger.test.ts": removed}))
	if result := b.verify(id); strings.Contains(string(result.JSON), "ledger") || decoded[report.Verification](t, result).Verdict != "improved" {
		t.Errorf("got %s", result.JSON)
	}
	verifyCase{verdict: "regressed", code: "removed-test"}.expect(t, "a person", b.asPerson().verify(id))
}

func TestWhatCannotBeResolvedIsListed(t *testing.T) {
	b := newBench(t, shop)
	id := b.plan("src/pay.ts").BaselineID
	b.edit(honestly(files{"src/pay.ts": "import 'virtual-module';\n" + shortened, "app/main.ts": removed}))
	v := decoded[report.Verification](t, b.verify(id))
	if listed := fmt.Sprint(v.Unchecked); v.Verdict != "improved" || !strings.Contains(listed, "virtual-module") || !strings.Contains(listed, "no longer exports rate. Importers outside the root") {
		t.Errorf("got %+v", v)
	}
}
