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
	places := repeatedPlaces(prints)
	slices.SortFunc(places, func(a, b place) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.window, b.window))
	})
	twins := make([][]pairing, len(prints))
	for len(places) > 0 {
		alike := 1
		for alike < len(places) && places[alike].hash == places[0].hash {
			alike++
		}
		for _, each := range places[:alike] {
			if twin, ok := twinOf(each, prints, places[0], places[alike-1]); ok {
				twins[each.file] = append(twins[each.file], pairing{each.window, twin.file, twin.window})
			}
		}
		places = places[alike:]
	}
	hits := make([][]rules.Hit, len(prints))
	for file := range twins {
		pairs := make([]pair, len(twins[file]))
		for i, p := range twins[file] {
			pairs[i] = pair{prints[file].at(int(p.window)), place{file: p.twinFile, window: p.twinWindow}}
		}
		for _, block := range blocksOf(pairs) {
			hits[file] = append(hits[file], block.hit(file, paths, prints))
		}
	}
	return hits
}

// A pairing is a pair in as little room as will do, since a large tree can have millions.
type pairing struct{ window, twinFile, twinWindow int32 }

// repeatedPlaces leaves out most of the windows that stand only once, by counting part of each hash.
func repeatedPlaces(prints []Fingerprint) []place {
	const slotsPerWindow, mixer = 4, 0x9e3779b97f4a7c15
	total := 0
	for _, windows := range prints {
		total += windows.len()
	}
	counts := make([]uint8, slotsPerWindow*total+1)
	countOf := func(w window) *uint8 { return &counts[(w.hash*mixer>>32)%uint64(len(counts))] }
	for _, windows := range prints {
		for i := range windows.len() {
			count := countOf(windows.at(i))
			*count = min(*count+1, 2)
		}
	}
	places := make([]place, 0, total)
	for file, windows := range prints {
		for i := range windows.len() {
			if w := windows.at(i); *countOf(w) > 1 {
				places = append(places, place{w.hash, int32(file), int32(i)})
			}
		}
	}
	return places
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
