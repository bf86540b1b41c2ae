package state

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

type counter struct {
	N int `json:"n,omitempty"`
}

var counterFile = File[counter]{Name: "counter.json", Version: 1}

func TestLockedUpdatesLoseNothing(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), "state"))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			unlock, err := dir.Lock("lock")
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			current, _ := counterFile.Read(dir)
			if err := counterFile.Write(dir, counter{current.N + 1}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got, err := counterFile.Read(dir); got.N != 8 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for path, want := range map[string]os.FileMode{string(dir): 0o700, dir.Path("counter.json"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v", path, info.Mode(), err)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	dir := Dir(t.TempDir())
	for content, want := range map[string]string{`{"v":2}`: "format version 2", `{"v":1,`: "damaged", `{"v":1,"n":"x"}`: "damaged"} {
		if err := dir.WriteDisposable(counterFile.Name, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if _, err := counterFile.Read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestEmptyContentRoundTrips(t *testing.T) {
	dir := Dir(t.TempDir())
	if err := counterFile.Write(dir, counter{}); err != nil {
		t.Fatal(err)
	}
	if _, err := counterFile.Read(dir); err != nil {
		t.Error(err)
	}
}
