package rules

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
)

var (
	// Everyone knows these as bases, widths and units.
	plainNumbers = facts.NamesOf("0.5 12 16 24 32 36 60 64 100 127 128 180 255 256 360 512 1000 1024")
	// Such a line names or explains its number.
	explained = regexp.MustCompile(`\b[A-Z][A-Z\d_]{2,}\b[^=(]*=[^=]|\b(?:const|final|readonly) [\w :<>]+= *[\d(][\d\s*+/()._<-]*;?$|(?i:status|code|error\(|fail\()|\s(?://|#) `)
)

// magicNumber finds a decimal that a function computes with or passes on, with nothing to say what it is.
var magicNumber = rule{"magic-number", func(p *pass) {
	if !p.settings.EnableMagicNumberDetection {
		return
	}
	const largestSmall = 10
	lastLine := 0
	for _, span := range p.Numbers {
		digits := strings.ReplaceAll(p.Text(span), "_", "")
		value, err := strconv.ParseFloat(digits, 64)
		isSmall := value <= largestSmall && value == float64(int(value))
		isOctal := len(digits) > 1 && digits[0] == '0' && digits[1] != '.'
		if err != nil || isSmall || isOctal || plainNumbers[strconv.FormatFloat(value, 'f', -1, 64)] || p.InTest(span.Start) {
			continue
		}
		if line := p.Line(span.Start); line != lastLine && !explained.MatchString(p.LineText(span.Start)) {
			lastLine = line
			p.report(span.Start, p.LineText(span.Start), "A number with no name.")
		}
	}
}}
