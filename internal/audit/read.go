package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
)

// A Line is one line of the log. Raw is valid until the next is read.
type Line struct {
	File   string
	Number int
	Raw    []byte
}

// A snapshot is the log at one moment, so that a reader is not misled by writers at work.
type snapshot struct {
	segments []string
	// last is how the last segment ended.
	last      tail
	head      link
	headFound bool
}

func (l *Log) snapshot() (snapshot, error) {
	// An auditor's copy may be read-only. It has no writers either, so it needs no lock.
	if _, err := os.Stat(l.dir.Path(lockName)); err == nil {
		if unlock, err := l.dir.Lock(lockName); err == nil {
			defer unlock()
		}
	}
	var s snapshot
	var err error
	s.head, s.headFound = l.readHead()
	if s.segments, err = l.segments(); err == nil && len(s.segments) > 0 {
		s.last, err = readTail(l.dir.Path(s.segments[len(s.segments)-1]))
	}
	return s, err
}

// Lines yields every whole line, oldest first, in constant memory. It stops after an error.
func (l *Log) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		s, err := l.snapshot()
		if err == nil {
			err = l.walk(s, func(line Line) bool { return yield(line, nil) })
		}
		if err != nil {
			yield(Line{}, err)
		}
	}
}

func (l *Log) walk(s snapshot, visit func(Line) bool) error {
	for i, name := range s.segments {
		file, err := os.Open(l.dir.Path(name))
		if err != nil {
			return err
		}
		var content io.Reader = file
		if i == len(s.segments)-1 {
			content = io.LimitReader(file, s.last.end)
		}
		scanner := bufio.NewScanner(content)
		scanner.Buffer(nil, longestRecord)
		scanner.Split(splitAtNewline)
		more := true
		for number := 1; more && scanner.Scan(); number++ {
			more = visit(Line{File: name, Number: number, Raw: scanner.Bytes()})
		}
		if err := errors.Join(scanner.Err(), file.Close()); err != nil {
			return fmt.Errorf("reading %s: %w", l.dir.Path(name), err)
		}
		if !more {
			break
		}
	}
	return nil
}

// splitAtNewline differs from bufio.ScanLines in keeping a carriage return, which the hash must cover.
func splitAtNewline(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
