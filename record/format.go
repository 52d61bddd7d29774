package record

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Format is the version of new recordings. Read migrates the older ones.
const Format = 3

// Redacted stands in a recording where a secret was.
const Redacted = "[redacted]"

// The limits of one line, far above what an audit writes. An object may take 100 times its
// text in memory.
const (
	maxLineSize    = 64 << 20
	maxLineObjects = 1_000_000
)

// Errors of Read.
var (
	ErrDamaged = errors.New("damaged recording")
	ErrNewer   = errors.New("recording from a newer rootaudit")
)

// line is one line of a recording. Exactly one field is set, and it belongs to
// the latest server, pass and session above it.
type line struct {
	Header   *Header   `json:"recording,omitempty"`
	Server   *Server   `json:"server,omitempty"`
	Pass     *Pass     `json:"pass,omitempty"`
	Session  *Session  `json:"session,omitempty"`
	Decoy    *Decoy    `json:"decoy,omitempty"`
	Step     *Step     `json:"step,omitempty"`
	Process  *Process  `json:"process,omitempty"`
	Access   *Access   `json:"access,omitempty"`
	Table    *table    `json:"table,omitempty"`
	Sighting *Sighting `json:"sighting,omitempty"`
	Contact  *Contact  `json:"contact,omitempty"`
	// End counts the lines above it, so that a missing one is noticed.
	End int `json:"end,omitempty"`
}

// Write writes r as JSON Lines. A recording that was read keeps its format.
func Write(w io.Writer, r *Recording) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	var err error
	lines := 0
	put := func(l line) {
		if err == nil {
			err = encoder.Encode(l)
			lines++
		}
	}
	header := r.Header
	header.Format = cmp.Or(header.Format, Format)
	put(line{Header: &header})
	for _, server := range r.Servers {
		put(line{Server: server})
		for _, pass := range server.Passes {
			put(line{Pass: pass})
			for _, session := range pass.Sessions {
				session.lines(put, header.Format, pass.Stage.Areas)
			}
		}
	}
	if !r.CutOff {
		put(line{End: lines})
	}
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return fmt.Errorf("write recording: %w", err)
	}
	return nil
}

func (s *Session) lines(put func(line), format int, areas []string) {
	put(line{Session: s})
	for i := range s.Decoys {
		put(line{Decoy: &s.Decoys[i]})
	}
	for i := range s.Steps {
		put(line{Step: &s.Steps[i]})
	}
	for i := range s.Processes {
		put(line{Process: &s.Processes[i]})
	}
	for rest := s.Accesses; len(rest) > 0; {
		if n := leadingRoutine(rest, areas); n >= fewestInTable && format >= firstWithTables {
			put(line{Table: tableOf(rest[:n])})
			rest = rest[n:]
		} else {
			put(line{Access: &rest[0]})
			rest = rest[1:]
		}
	}
	for i := range s.Sightings {
		put(line{Sighting: &s.Sightings[i]})
	}
	for i := range s.Contacts {
		put(line{Contact: &s.Contacts[i]})
	}
}

// Read reads a recording. One that ends early is returned with CutOff set.
func Read(r io.Reader) (*Recording, error) {
	reader := bufio.NewReaderSize(r, 1<<16)
	var into builder
	for number := 1; ; number++ {
		text, err := readLine(reader)
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, fmt.Errorf("%w: line %d is longer than %d MiB", ErrDamaged, number, maxLineSize>>20)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("read recording: %w", err)
		}
		last := err != nil
		if len(bytes.TrimSpace(text)) > 0 {
			if err := into.add(text, last); errors.Is(err, ErrNewer) {
				return nil, err
			} else if err != nil {
				return nil, fmt.Errorf("%w: line %d: %w", ErrDamaged, number, err)
			}
		}
		if last {
			break
		}
	}
	if into.recording == nil {
		return nil, fmt.Errorf("%w: it is empty", ErrDamaged)
	}
	migrate(into.recording)
	return into.recording, nil
}

// readLine is ReadBytes, but gives up with bufio.ErrBufferFull past maxLineSize.
func readLine(reader *bufio.Reader) (text []byte, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		text = append(text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) || len(text) > maxLineSize {
			return text, err
		}
	}
}

type builder struct {
	recording *Recording
	server    *Server
	pass      *Pass
	session   *Session
	lines     int
}

func (b *builder) start(text []byte) error {
	// The format is read alone first, since a newer header may differ in any way.
	var version struct{ Recording struct{ Format int } }
	if json.Unmarshal(text, &version) != nil || version.Recording.Format < 1 {
		return errors.New("this is not a rootaudit recording")
	}
	if format := version.Recording.Format; format > Format {
		return fmt.Errorf("%w: it has format %d and this version reads up to %d; upgrade rootaudit", ErrNewer, format, Format)
	}
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return err
	}
	b.recording = &Recording{Header: *l.Header, CutOff: true}
	return nil
}

func (b *builder) add(text []byte, last bool) error {
	defer func() { b.lines++ }()
	if bytes.Count(text, []byte("{")) > maxLineObjects {
		return errors.New("it has more than a million objects")
	}
	if b.recording == nil {
		return b.start(text)
	}
	if !b.recording.CutOff {
		return errors.New("text follows the end of the recording")
	}
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		if last {
			return nil // half a line is where the file was cut
		}
		return err
	}
	switch {
	case l.End != 0:
		if l.End != b.lines {
			return fmt.Errorf("it should have %d lines before this one and has %d", l.End, b.lines)
		}
		b.recording.CutOff = false
	case l.Server != nil:
		b.server, b.pass, b.session = l.Server, nil, nil
		b.recording.Servers = append(b.recording.Servers, l.Server)
		if b.recording.Format < Format {
			return migrateSettings(l.Server, text)
		}
	case l.Pass != nil && b.server != nil && (len(b.server.Passes) > 0) == (l.Pass.Confinement != nil):
		b.pass, b.session = l.Pass, nil
		b.server.Passes = append(b.server.Passes, l.Pass)
	case l.Session != nil && b.pass != nil:
		b.session = l.Session
		b.pass.Sessions = append(b.pass.Sessions, l.Session)
	case b.session != nil:
		return b.session.add(&l)
	default:
		return errors.New("the line is out of place")
	}
	return nil
}

func (s *Session) add(l *line) (err error) {
	switch {
	case l.Decoy != nil:
		s.Decoys = append(s.Decoys, *l.Decoy)
	case l.Step != nil:
		if l.Step.ID != len(s.Steps)+1 {
			return fmt.Errorf("step %d is out of order", l.Step.ID)
		}
		s.Steps = append(s.Steps, *l.Step)
	case l.Process != nil:
		if l.Process.ID != len(s.Processes)+1 || l.Process.Parent >= l.Process.ID {
			return fmt.Errorf("process %d is out of order", l.Process.ID)
		}
		s.Processes = append(s.Processes, *l.Process)
	case l.Access != nil:
		s.Accesses = append(s.Accesses, *l.Access)
	case l.Table != nil:
		s.Accesses, err = l.Table.appendTo(s.Accesses)
	case l.Sighting != nil:
		s.Sightings = append(s.Sightings, *l.Sighting)
	case l.Contact != nil:
		s.Contacts = append(s.Contacts, *l.Contact)
	default:
		return errors.New("the line is of no known kind")
	}
	return err
}

// Step returns the step with this ID, or nil.
func (s *Session) Step(id int) *Step {
	if id < 1 || id > len(s.Steps) {
		return nil
	}
	return &s.Steps[id-1]
}

// Chain returns the process with this ID after its ancestors, oldest first.
func (s *Session) Chain(id int) []Process {
	if id < 1 || id > len(s.Processes) {
		return nil
	}
	process := s.Processes[id-1]
	return append(s.Chain(process.Parent), process)
}
