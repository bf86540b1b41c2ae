package project

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/iris/iris/analysis/internal/rules"
)

// shortestBlock keeps one long line, or a signature and its guard, from counting as a copy.
const shortestBlock = 4

// A place is one window of one file.
type place struct {
	hash         uint64
	file, window int32
}

// Duplicates returns, for each file, a hit for every block that also stands elsewhere among them.
// It sorts the windows once, so its time is close to linear however often a block repeats.
func Duplicates(paths []string, prints []Fingerprint) [][]rules.Hit {
	var places []place
	for file, windows := range prints {
		for i := range windows.len() {
			places = append(places, place{windows.at(i).hash, int32(file), int32(i)})
		}
	}
	slices.SortFunc(places, func(a, b place) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.window, b.window))
	})
	twins := make([][]pair, len(prints))
	for len(places) > 0 {
		alike := 1
		for alike < len(places) && places[alike].hash == places[0].hash {
			alike++
		}
		for _, each := range places[:alike] {
			if twin, ok := twinOf(each, prints, places[0], places[alike-1]); ok {
				twins[each.file] = append(twins[each.file], pair{prints[each.file].at(int(each.window)), twin})
			}
		}
		places = places[alike:]
	}
	hits := make([][]rules.Hit, len(prints))
	for file := range twins {
		for _, block := range blocksOf(twins[file]) {
			hits[file] = append(hits[file], block.hit(file, paths, prints))
		}
	}
	return hits
}

// twinOf picks a copy that does not overlap the window itself, as a run of like statements does.
func twinOf(p place, prints []Fingerprint, candidates ...place) (place, bool) {
	own := prints[p.file].at(int(p.window))
	for _, other := range candidates {
		if w := prints[other.file].at(int(other.window)); other.file != p.file || w.lastLine < own.firstLine || own.lastLine < w.firstLine {
			return other, true
		}
	}
	return place{}, false
}

// A pair is some lines of one file, and where their first window stands again.
type pair struct {
	window
	twin place
}

func blocksOf(pairs []pair) []pair {
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.firstLine, b.firstLine) })
	var blocks []pair
	for _, p := range pairs {
		if last := len(blocks) - 1; last >= 0 && p.firstLine <= blocks[last].lastLine {
			blocks[last].lastLine = max(blocks[last].lastLine, p.lastLine)
		} else {
			blocks = append(blocks, p)
		}
	}
	return slices.DeleteFunc(blocks, func(b pair) bool { return b.lastLine-b.firstLine+1 < shortestBlock })
}

func (b pair) hit(file int, paths []string, prints []Fingerprint) rules.Hit {
	repeat := &rules.Repeat{LastLine: int(b.lastLine), OtherLine: int(prints[b.twin.file].at(int(b.twin.window)).firstLine), OtherPath: paths[b.twin.file]}
	where := fmt.Sprintf("line %d", repeat.OtherLine)
	if int(b.twin.file) != file {
		where += " of " + paths[b.twin.file]
	}
	return rules.Hit{
		Rule: "duplicate-code", Line: int(b.firstLine), Anchor: fmt.Sprintf("%x", b.hash), Multiple: 1, Repeat: repeat,
		Message: fmt.Sprintf("Lines %d to %d stand again from %s.", b.firstLine, b.lastLine, where),
	}
}
