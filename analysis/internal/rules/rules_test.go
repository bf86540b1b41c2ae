package rules_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/iris/iris/analysis/internal/lang"
	"github.com/iris/iris/analysis/internal/rules"
	"github.com/iris/iris/internal/config"
	"github.com/iris/iris/internal/testkit"
)

var wantComment = regexp.MustCompile(`(?://|#|/\*|<!--) want ((?:[a-z][a-z-]* ?)+)`)

// secrets fills in the values that must not stand in the repository.
var secrets = strings.NewReplacer("<TOKEN>", testkit.Token(), "<RANDOM>", testkit.Token()[4:30])

// Each archive in testdata opens with its settings, and holds files whose lines say what they want.
// Any other finding, a parse error among them, fails the test.
func TestFixtures(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no fixtures")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		testkit.Must(t, err)
		file := config.Parse(archive.Comment)
		if file.Fault != nil || len(file.Warnings) > 0 {
			t.Fatalf("%s: %v %v", name, file.Fault, file.Warnings)
		}
		for _, fixture := range archive.Files {
			t.Run(filepath.Base(name)+"/"+fixture.Name, func(t *testing.T) {
				checkFixture(t, fixture.Name, secrets.Replace(string(fixture.Data)), config.Merge([]config.Source{{File: file}}, ""))
			})
		}
	}
}

func checkFixture(t *testing.T, name, source string, settings config.Merged) {
	var want, got []string
	for i, line := range strings.Split(source, "\n") {
		if match := wantComment.FindStringSubmatch(line); match != nil {
			for id := range strings.FieldsSeq(match[1]) {
				want = append(want, fmt.Sprintf("%3d %s", i+1, id))
			}
		}
	}
	language, _ := lang.Of(name)
	file, err := language.Parse(source)
	testkit.Must(t, err)
	file.IsTest = lang.IsTest(name)
	for _, hit := range rules.Run(file, settings.Settings) {
		got = append(got, fmt.Sprintf("%3d %s", hit.Line, hit.Rule))
		if strings.Contains(hit.Message, testkit.Token()[8:20]) {
			t.Errorf("a secret is not masked in %q", hit.Message)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got\n%s", diff)
	}
}
