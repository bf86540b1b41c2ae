package secret

import (
	"bytes"
	"encoding/json"
	"strings"
)

const (
	stars = "****"
	// A long token keeps its first characters, which name its provider and give nothing away.
	shownPrefix  = 4
	shownFromLen = 20
)

// Mask returns the only form in which a credential may be shown or stored.
func Mask(value string) string {
	if len(value) < shownFromLen {
		return stars
	}
	return strings.ToValidUTF8(value[:shownPrefix], "") + stars
}

// MaskText masks everything in text that has a credential's shape, placeholders included.
func MaskText(text string) string {
	matches := findShapes(text)
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	from := 0
	for _, m := range matches {
		out.WriteString(text[from:m.Start])
		out.WriteString(Mask(text[m.Start:m.End]))
		from = m.End
	}
	return out.String() + text[from:]
}

// MaskJSON applies MaskText to every string, keys included, of a document from encoding/json.
func MaskJSON(document []byte) []byte {
	out := make([]byte, 0, len(document))
	for {
		start := bytes.IndexByte(document, '"')
		if start < 0 {
			return append(out, document...)
		}
		end := start + 1
		for end < len(document) && document[end] != '"' {
			if document[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end+1, len(document))
		out = append(append(out, document[:start]...), maskQuoted(document[start:end])...)
		document = document[end:]
	}
}

func maskQuoted(quoted []byte) []byte {
	const shortestShape = len(`"://:abc@h"`)
	if len(quoted) < shortestShape {
		return quoted
	}
	value := string(quoted[1 : len(quoted)-1])
	if strings.Contains(value, `\`) && json.Unmarshal(quoted, &value) != nil {
		return []byte(`"` + stars + `"`)
	}
	masked := MaskText(value)
	if masked == value {
		return quoted
	}
	encoded, _ := json.Marshal(masked) // a string always encodes
	return encoded
}
