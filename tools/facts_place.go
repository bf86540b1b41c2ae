package tools

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/iris/iris/internal/secret"
	"github.com/iris/iris/internal/workspace"
	"github.com/iris/iris/policy"
	"github.com/iris/iris/tools/internal/builtin"
)

// addPlace finds out about the root, the path, and the folders that govern it.
func (f *facts) addPlace(ctx context.Context, workspaces *workspace.Reader) {
	absolute, _ := filepath.Abs(f.call.Root)
	root, _ := workspace.Resolve(absolute)
	f.view = workspaces.View(ctx, root.Path)
	if err := workspace.CheckRoot(root.Path); err != nil {
		f.input.Problems.Root = &policy.Problem{
			Reason: fmt.Sprintf("The root cannot be handed to an agent: %v.", err),
			Remedy: "Start the server in the project's folder, or as `iris mcp --root /path/to/project`.",
		}
	}
	governing := []string{root.Path}
	if f.tool.Repository {
		governing = f.addPath()
	} else if here, _ := workspace.Resolve(cmp.Or(f.call.Folder, root.Path)); isWithin(root.Path, here.Path) {
		governing[0] = here.Path
	}
	seen := map[*workspace.Folder]bool{}
	for _, dir := range governing {
		for _, folder := range f.view.Folder(dir).Chain() {
			if !seen[folder] {
				seen[folder] = true
				f.addFolder(folder)
			}
		}
	}
	if repository := f.view.Folder(governing[0]).Repository; repository != nil {
		f.input.Repository.Remote, f.input.Repository.Branch, f.input.Repository.Commit = repository.Head.Remote, repository.Head.Branch, repository.Head.Commit
	}
}

// addPath returns the folders whose settings govern the path: its own, then that of each link on the way.
func (f *facts) addPath() []string {
	root, named := f.view.Root, f.named
	if len(named) > builtin.LongestText {
		named = "" // the arguments are at fault, and are reported as that
	}
	path := filepath.FromSlash(named)
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	location, _ := workspace.Resolve(path) // the tool reports a loop, once it is allowed to look
	name, inRoot := workspace.Within(root, location.Path)
	dir := filepath.Dir(location.Path)
	f.input.Call.Path, f.input.Call.Scope = name, "file"
	if !inRoot {
		dir, f.input.Call.Path = root, ""
		f.input.Problems.Path = &policy.Problem{
			Reason: fmt.Sprintf("%s is outside the root, %s, once its links are followed.", secret.Excerpt(named, 200), root),
			Remedy: "Name a path inside the root, or start Iris on the project that holds it.",
		}
	} else if info, err := os.Lstat(location.Path); name == "." {
		dir, f.input.Call.Scope = root, "workspace"
	} else if err == nil && info.IsDir() {
		dir, f.input.Call.Scope = location.Path, "folder"
	}
	governing := []string{dir}
	for _, link := range location.Links {
		if isWithin(root, link) {
			governing = append(governing, filepath.Dir(link))
		}
	}
	return governing
}

func (f *facts) addFolder(folder *workspace.Folder) {
	repository, problems := &f.input.Repository, &f.input.Problems
	for _, mark := range folder.Marks() {
		repository.Marks = append(repository.Marks, policy.Mark{
			File: f.view.Name(folder.ConfigPath()), HandoffOff: mark.HandoffOff, ProjectID: mark.ProjectID, OnlyCommitted: mark.OnlyCommitted,
		})
		if mark.ProjectID != "" && !slices.Contains(repository.ProjectIDs, mark.ProjectID) {
			repository.ProjectIDs = append(repository.ProjectIDs, mark.ProjectID)
		}
	}
	review := f.view.Review(folder)
	keepFirst(&problems.Config, review.Config)
	keepFirst(&problems.CommittedConfig, review.CommittedConfig)
	keepFirst(&problems.Policy, review.Policy)
	keepFirst(&problems.Git, review.Git)
	if f.tool.Repository {
		f.notices = append(f.notices, review.Notices...)
	}
}

func isWithin(dir, path string) bool {
	_, within := workspace.Within(dir, path)
	return within
}
