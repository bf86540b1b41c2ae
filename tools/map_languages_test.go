package tools

import (
	"strings"
	"testing"

	"github.com/iris/iris/analysis/report"
)

func TestDefinitionsAndWhichAreExported(t *testing.T) {
	// A plus marks what is exported.
	for file, c := range map[string][2]string{
		"a.py": {"A, (B, _c) = 1, (2, 3)\nD = E = 4\nif X:\n    def f(): pass\nclass K:\n    def m(self): pass\n    def _n(self): pass\n",
			"+A value; +B value; _c value; +D value; +E value; +f function; +K class; +K.m method; K._n method"},
		"a.js": {"module.exports = { c() {}, d: function () {} };\nclass H { m() {} }\n", "+c function; +d function; H class; H.m method"},
		"a.ts": {"export class K { m() {} private n() {} #o = 1 }\n", "+K class; +K.m method; K.n method; K.#o value"},
		"I.java": {"public interface I { int K = 1; void m(); private void n() {} }\nclass H { public void m() {} }\n",
			"+I type; +I.K value; +I.m method; I.n method; H class; H.m method"},
		"C.cs": {"public delegate void D();\npublic interface I { void M(); }\npublic class C { public event D E; public static C operator +(C a, C b) => a;\n" +
			"public static implicit operator int(C c) => 1; public int this[int i] => i; public void M() {} void N() {} }\n",
			"+D type; +I type; +I.M method; +C class; +C.E value; +C.operator + method; +C.operator int method; +C.this[] method; +C.M method; C.N method"},
		"r.rb": {"class R\n  class << self\n    def a; end\n  end\n  private def b; end\n  def c; end\n  def d; end\n  private :d\n  private\n  def e; end\nend\n",
			"+R class; +R.a method; R.b method; +R.c method; R.d method; R.e method"},
		"l.rs": {"#[macro_export]\nmacro_rules! m { () => {} }\nmacro_rules! n { () => {} }\npub struct S;\nimpl S { pub fn a() {} fn b() {} }\nstruct H;\nimpl H { pub fn a() {} }\n",
			"+m function; n function; +S type; +S.a method; S.b method; H type; H.a method"},
		"p.go": {"package p\nfunc (T) M() {}\nfunc (T) n() {}\nfunc (h) M() {}\n", "+T.M method; T.n method; h.M method"},
	} {
		m := newBench(t, files{file: c[0]}).mapOf(pathArgument(file))
		wantSame(t, file, lines(m.Definitions, func(d report.Definition) string {
			return map[bool]string{true: "+"}[d.Exported] + d.Name + " " + d.Kind
		}), c[1])
	}
}

func TestWhichTestsReachAFile(t *testing.T) {
	b := newBench(t, files{
		"pkg/__init__.py": "", "pkg/m.py": "def f(): pass\n",
		"tests/bases/base.py": "from pkg.m import f\nclass TestBase:\n    def test_f(self): pass\n",
		"tests/test_heir.py":  "from tests.bases.base import TestBase\nclass TestHeir(TestBase): pass\n",

		"j/BaseTest.java": "abstract class BaseTest { @Test void runs() {} }\n", "j/HeirTest.java": "class HeirTest extends BaseTest {}\n",

		"g/a_test.go": "package g\nfunc TestA(t *T) {}\nfunc help() {}\n", "g/b_test.go": "package g\nfunc TestB(t *T) { help() }\n",
		"g/main_test.go": "package g\nfunc TestMain(m *M) {}\n",

		"r/Cargo.toml": "[package]\nname = \"r\"\n", "r/src/lib.rs": "pub mod a;\npub mod b;\npub mod c;\n", "r/src/a.rs": "pub fn free() {}\n",
		"r/src/b.rs":        "pub fn b() { crate::a::free() }\n",
		"r/src/c.rs":        "// crate::a::free()\nconst S: &str = \"crate::a::free\";\nmod inner { fn f() { super::a::free() } }\n",
		"r/tests/it.rs":     "#[test]\nfn it() { assert_eq!(r::a::free(), ()); }\n",
		"r/tests/all.rs":    "mod macros;\nmod feature;\n",
		"r/tests/macros.rs": "macro_rules! case { ($n:ident) => {\n#[test]\nfn $n() {} } }\n", "r/tests/feature.rs": "case!(one);\n",
	})
	paths := func(all []report.Dependent) string {
		return strings.ReplaceAll(lines(all, func(d report.Dependent) string { return d.Path }), ";", "")
	}
	for file, want := range map[string]string{
		"pkg/m.py": "tests/test_heir.py", "pkg/__init__.py": "tests/test_heir.py", "j/BaseTest.java": "j/HeirTest.java",
		"g/a_test.go": "g/a_test.go g/b_test.go", "g/b_test.go": "g/b_test.go", "g/main_test.go": "g/a_test.go g/b_test.go",
		"r/src/a.rs": "r/tests/it.rs", "r/tests/macros.rs": "r/tests/all.rs", "r/tests/feature.rs": "r/tests/feature.rs r/tests/all.rs",
	} {
		wantSame(t, file, paths(b.mapOf(pathArgument(file)).Tests), want)
	}
	wantSame(t, "who spells out a path", paths(b.mapOf(pathArgument("r/src/a.rs")).Importers), "r/src/b.rs r/tests/it.rs r/src/lib.rs")
	wantSame(t, "a package's importers", paths(b.mapOf(pathArgument("pkg/__init__.py")).Importers), "")
}
