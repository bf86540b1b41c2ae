package toolchain

import (
	"os"
	"slices"
	"testing"

	"github.com/iris/iris/internal/ecosystem"
	"github.com/iris/iris/internal/testkit"
)

func TestRegistriesComeFromTheUserAndNeverFromTheProject(t *testing.T) {
	home := testkit.Dir(t, map[string]string{
		".npmrc": "; ours\nregistry = \"https://mirror.example/npm/\"\n@same:registry=https://mirror.example/npm\n@own:registry=https://mirror.example/own\n",
		"env":    "GOPROXY=https://a.example|https://b.example/go,direct\nGONOSUMDB=own.example\n",
		"npm":    "#!/bin/sh\necho \"https://asked.example$PWD$*\"\n",
	})
	project := testkit.Dir(t, map[string]string{".npmrc": "registry=https://project.example\n"})
	t.Chdir(project)
	s := Read(func(name string) string { return map[string]string{"HOME": home, "GOENV": home + "/env"}[name] }, project)
	if got := slices.Concat(s.Registries(ecosystem.NPM), s.Registries(ecosystem.Go)); !slices.Equal(got, []string{"https://mirror.example/npm", "https://a.example", "https://b.example/go"}) {
		t.Errorf("got %q", got)
	}
	for p, want := range map[ecosystem.Package]bool{{Ecosystem: "npm", Name: "@same/a"}: false, {Ecosystem: "npm", Name: "@own/a"}: true, {Ecosystem: "Go", Name: "own.example/a"}: true} {
		if got := s.WhyPrivate(p, project); (got != "") != want {
			t.Errorf("%s: got %q", p, got)
		}
	}
	testkit.Must(t, os.Chmod(home+"/npm", 0o700))
	t.Setenv("PATH", home)
	if got := ask("npm", "x")(); got != "https://asked.example/x" {
		t.Errorf("npm answered %q", got)
	}
}
