package tools

import (
	"fmt"
	"strings"
	"testing"

	"github.com/iris/iris/analysis/report"
	"github.com/iris/iris/internal/testkit"
)

// A mapEdit replaces some text in a file, and has the changed exports that it should give.
type mapEdit struct{ file, old, with, want string }

func wantChangedExports(t *testing.T, project files, edits []mapEdit) {
	t.Helper()
	b := newBench(t, project).pro()
	testkit.Commit(t, b.root)
	for _, e := range edits {
		b.write(files{e.file: strings.Replace(project[e.file], e.old, e.with, 1)})
		m := b.mapOf(`{"changed": true}`)
		wantSame(t, e.file+": "+e.old+" to "+e.with, fmt.Sprint(len(m.ChangedFiles), m.Skipped, lines(m.ChangedExports, exportLine)), "1 []"+e.want)
		b.write(files{e.file: project[e.file]})
	}
}

func TestEachReexportChangesAlone(t *testing.T) {
	wantChangedExports(t, files{
		"barrel.js":        "export * from './x';\nexport * from './y';\nexport * as ns from './z';\nconsole.log(1);\n",
		"common.js":        "function a() { return 1; }\nconst b = 2;\nmodule.exports = { a, b, c() { return 3; }, d: function () { return 4; }, e: a, ...require('./x') };\n",
		"open/__init__.py": "from .m import f, K\nfrom .n import *\n",
		"all/__init__.py":  "from .m import f\nfrom .n import g\nfrom .o import *\n__all__ = ['f', 'g', 'h']\n",
		"plain.py":         "from m import f, K\n",
		"lib.rs":           "pub use a::{b, c as d};\npub use e::*;\nuse f::g;\n",
	}, []mapEdit{
		{"barrel.js", "export * from './y';\n", "", "* from ./y removed"},
		{"barrel.js", "log(1)", "log(2)", ""},
		{"barrel.js", "./z", "./w", "ns declaration"},
		{"common.js", "return 3", "return 5", "c body"},
		{"common.js", "return 1", "return 5", "a body; e indirect a"},
		{"common.js", ", ...require('./x')", "", "* from ./x removed"},
		{"open/__init__.py", ", K", "", "K removed"},
		{"open/__init__.py", "from .n import *\n", "", "* from .n removed"},
		{"all/__init__.py", "from .n import g\n", "", "g declaration"},
		{"all/__init__.py", ".o", ".p", "* from .o removed; * from .p added; h indirect"},
		{"plain.py", ", K", "", ""},
		{"lib.rs", "b, ", "", "b removed"},
		{"lib.rs", "pub use e::*;\nuse f::g;\n", "", "* from e removed"},
	})
}

func TestWhatRunsAtLoadChangesWhatItMayAlter(t *testing.T) {
	wantChangedExports(t, files{
		"app.js": "const app = make();\nfunction show() { return 1; }\napp.use(log);\napp.get('/a', () => show());\nexport default app;\nexport const other = 1;\n",
		"far.js": "import app from './app';\napp.use(1);\nexport default app;\n",
		"foo.js": "function Foo() {}\nFoo.prototype.go = function () { return 1; };\nmodule.exports = Foo;\n",
		"p/a.go": "package p\nfunc init() { add(\"a\", Most) }\n",
		"p/b.go": "package p\nconst Most = 1\nvar table = map[string]int{}\nfunc add(k string, v int) { table[k] = v }\nfunc Get() int { return table[\"a\"] }\nfunc Other() {}\n",
		"if.py":  "if WIN:\n    def f(): return 1\nelse:\n    def f(): return 2\ntry:\n    K = 3\nexcept E:\n    K = 4\ndef g(): return f'{K}'\nif __name__ == '__main__':\n    run = f(K)\n",
		"c.vue":  "<script setup>\ndefineProps({ a: String })\n</script>\n<template><p>Hi</p></template>\n",
	}, []mapEdit{
		{"app.js", "'/a'", "'/b'", "default indirect app"},
		{"app.js", "return 1", "return 2", "default indirect show"},
		{"app.js", "app.use(log);\napp.get('/a', () => show());", "app.get('/a', () => show());\napp.use(log);", "default indirect app"},
		{"far.js", "app.use(1);", "", "default indirect app"},
		{"foo.js", "return 1", "return 2", "default indirect Foo"},
		{"p/a.go", `"a"`, `"b"`, "Get indirect table"},
		{"if.py", "return 2", "return 5", "f body"},
		{"if.py", "WIN", "MAC", "f indirect"},
		{"if.py", "K = 3", "K = 5", "K declaration; g indirect K"},
		{"if.py", "f(K)", "f()", ""},
		{"c.vue", "String", "Number", "default declaration"},
		{"c.vue", "Hi", "Bye", "default body"},
	})
}

func TestFormattingIsNoChangeAndMeaningIs(t *testing.T) {
	wantChangedExports(t, files{
		"s.ts": "export { k } from \"./k\"\nexport const a = [\"it's\", 2]\nexport const b = x => x\nexport interface I { m: 1, n: 2 }\n" +
			"export function f() { g(); return; h(); for (;i;) {} }\n",
		"f.py":   "def f(a, b):\n    return g('x', (1,))\n",
		"r.rb":   "class R\n  def m\n    ['a', '#{b}']\n  end\nend\n",
		"p/p.go": "package p\nfunc F() { g(1); h() }\n",
		"l.rs":   "pub fn f() -> T { g(1, 2) }\n",
	}, []mapEdit{
		{"s.ts", `"./k"`, `'./k';`, ""},
		{"s.ts", `["it's", 2]`, "[\n  'it\\'s',\n  2,\n];", ""},
		{"s.ts", "x => x", "(x) => (\n  x\n);", ""},
		{"s.ts", "m: 1, n: 2", "m: 1;\n n: 2;", ""},
		{"s.ts", "g(); return;", "g()\n return\n", ""},
		{"s.ts", "return; h", "return h", "f body"},
		{"s.ts", ";i;", "i;;", "f body"},
		{"s.ts", "2]", "2,,]", "a declaration"},
		{"f.py", "    return g('x', (1,))", "  return g(\n    \"x\",\n    (1,),\n  )", ""},
		{"f.py", "(1,)", "(1)", "f body"},
		{"r.rb", "'a'", `"a"`, ""},
		{"r.rb", "'#{b}'", `"#{b}"`, "R body"},
		{"p/p.go", "g(1); h()", "\n\tg(\n\t\t1,\n\t)\n\th()\n", ""},
		{"l.rs", "2)", "2,)", ""},
		{"l.rs", "2)", "2);", "f body"},
	})
}

func TestABodyIsOneWhereverItStands(t *testing.T) {
	wantChangedExports(t, files{
		"s.js":   "export const A = memo(() => { return 1; });\nexport const o = { m(x) { return 2; } };\n",
		"C.cs":   "public class C { public int P { get { return 1; } } public int Q => 2; }\n",
		"I.java": "public interface I { default int m() { return 1; } }\n",
		"r.rb":   "class R\n  class << self\n    def m\n      1\n    end\n  end\nend\n",
		"p/p.go": "package p\nvar F = func() int { return 1 }\n",
		"l.rs":   "impl Far { pub fn m() -> u8 { 1 } }\n",
	}, []mapEdit{
		{"s.js", "1", "3", "A body"}, {"s.js", "2", "3", "o body"}, {"s.js", "(x)", "(x, y)", "o declaration"},
		{"C.cs", "1", "3", "C body"}, {"C.cs", "2", "3", "C body"}, {"C.cs", "int Q", "long Q", "C declaration"},
		{"I.java", "1", "3", "I body"}, {"r.rb", "1", "3", "R body"}, {"p/p.go", "1", "3", "F body"}, {"l.rs", "1", "3", "Far.m body"},
	})
}

func TestAFileWithASyntaxErrorIsNamedAndNotCompared(t *testing.T) {
	b := newBench(t, files{
		"a.js": "export function a() {}\nexport const b = 1;\n", "p/p.go": "package p\nfunc A() {}\nfunc B() {}\n", "was.js": "export const c = (;\n",
	}).pro()
	testkit.Commit(t, b.root)
	b.write(files{"a.js": "export function a( {\nexport const b = 1;\n", "p/p.go": "package p\nfunc A() {\nfunc B() {}\n", "was.js": "export const c = 1;\n"})
	m := b.mapOf(`{"changed": true}`)
	wantSame(t, "exports", lines(m.ChangedExports, exportLine), "")
	wantSame(t, "skipped", lines(m.Skipped, func(s report.Skipped) string {
		return s.Path + " " + strings.TrimSuffix(s.Reason, ", so its exports are not known")
	}),
		"a.js it has a syntax error at line 1; p/p.go it has a syntax error at line 3; was.js its version at HEAD has a syntax error at line 1")
}
