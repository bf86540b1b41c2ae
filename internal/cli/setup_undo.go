package cli

import (
	"context"
	"slices"

	"github.com/iris/iris/internal/agents"
)

// takeOut restores each file that nobody has edited since the set-up, and takes Iris's parts out of any other.
func (s *setup) takeOut(ctx context.Context) error {
	restored := s.restore()
	for _, host := range s.hosts {
		for _, file := range host.MCPFiles {
			s.step(host, "server", file.Name, func() (bool, error) { return file.Unregister(s.root, s.dryRun) })
		}
	}
	s.eachHook(func(settings *agents.HookSettings, _ agents.Host, hook agents.Hook) (bool, error) {
		if s.dryRun {
			return settings.Command(hook) != "", nil
		}
		return settings.Uninstall(hook)
	})
	s.eachRulesFile(ctx)
	s.result.Steps = slices.DeleteFunc(s.result.Steps, func(step setupStep) bool {
		return !step.Changed && step.Error == "" || step.What != everything && slices.Contains(restored, step.File)
	})
	if len(s.result.Steps) == 0 {
		s.result.Next = append(s.result.Next, "Nothing of Iris's was in this project's agent files.")
	}
	s.result.Next = append(s.result.Next, "What you pasted stays, and so do your sign-in and consent: `iris auth logout` and `iris deps --revoke-network` end those.")
	if s.dryRun {
		return nil
	}
	return s.journal.Forget(s.files())
}

const everything = "Iris's part"

func (s *setup) restore() (restored []string) {
	for _, host := range s.hosts {
		for _, file := range host.Files() {
			if !slices.Contains(restored, file) {
				if s.step(host, everything, file, func() (bool, error) { return s.journal.Restore(file, s.dryRun) }); s.result.Steps[len(s.result.Steps)-1].Changed {
					restored = append(restored, file)
				}
			}
		}
	}
	return restored
}

func (s *setup) files() (all []string) {
	for _, host := range s.hosts {
		all = append(all, host.Files()...)
	}
	return all
}
