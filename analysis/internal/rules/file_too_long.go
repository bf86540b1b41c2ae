package rules

var fileTooLong = rule{"file-too-long", func(p *pass) {
	if lines, limit := p.Lines(), p.settings.FileLengthThreshold; lines > limit {
		p.report(0, "", "The file has %d lines; the limit is %d.", lines, limit).over(lines, limit, "fileLengthThreshold").Multiple = lines / limit
	}
}}
