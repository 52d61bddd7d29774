// Package redact takes out of a recording what must not end up in a CI artifact:
// the values of variables, and the content of the user's files.
package redact

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/stage"
	"github.com/rootaudit/rootaudit/record"
)

// placeholder stands where something was taken out.
const placeholder = "[redacted]"

// Sources says where private text can have come from in one audit.
type Sources struct {
	Secrets Secrets
	// Learned holds the values that were taken from the server's answers. They may
	// come from the user's files, and we may have sent them back.
	Learned []string
	// Layout is nil if the audit ended before a stage was planned.
	Layout *stage.Layout
	// Recorded tells which files the server read. It must not be redacted yet.
	Recorded *record.Server
}

// Redactor cleans the text of one audit. It is not safe for concurrent use.
type Redactor struct {
	secrets Secrets
	learned []string
	layout  *stage.Layout
	files   *fileText
}

// New reads the user's files that the server has read, to recognise quotations
// from them. Call it after the sessions have ended.
func New(sources Sources) *Redactor {
	return &Redactor{
		secrets: sources.Secrets.sparing(stageNames(sources.Layout)...),
		learned: sources.Learned,
		layout:  sources.Layout,
		files:   readUserFiles(sources.Recorded, sources.Layout),
	}
}

// Output cleans text that the server wrote, which may quote secrets and files.
func (r *Redactor) Output(text string) string {
	return r.files.removeQuotations(r.secrets.Remove(text))
}

// argument cleans a value that we sent, or that the server gave to a program. Such
// a value is evidence, so it is dropped only if we learned it from a user's file.
func (r *Redactor) argument(text string) string {
	if slices.Contains(r.learned, text) && r.files.contains(text) {
		return placeholder
	}
	return r.secrets.Remove(text)
}

// Error returns the text of err, cleaned. If err holds a launch.StartError, the
// server's standard error in it is cleaned as Output.
func (r *Redactor) Error(err error) string {
	text := err.Error()
	if failed, ok := errors.AsType[*launch.StartError](err); ok {
		cleaned := failed.WithStderr(r.Output(failed.Stderr))
		// An error that wraps it has copied its text, so the whole of that is exchanged.
		text = strings.ReplaceAll(text, failed.Error(), cleaned.Error())
	}
	return r.secrets.Remove(text)
}

// Server cleans a server's recording in place. If failure is not nil, its cleaned
// text becomes the server's Error.
func (r *Redactor) Server(server *record.Server, failure error) {
	server.Name = r.secrets.Remove(server.Name)
	server.Command = cleanEach(server.Command, r.commandWord)
	server.Warnings = cleanEach(server.Warnings, r.secrets.Remove)
	server.Error = r.secrets.Remove(server.Error)
	if failure != nil {
		server.Error = r.Error(failure)
	}
	for _, pass := range server.Passes {
		r.pass(pass)
	}
}

// commandWord keeps the path of a file of this machine, which is no secret.
func (r *Redactor) commandWord(word string) string {
	if exists(word) {
		return word
	}
	return r.secrets.Remove(word)
}

func (r *Redactor) pass(pass *record.Pass) {
	pass.Version = r.secrets.Remove(pass.Version)
	pass.Gaps = cleanEach(pass.Gaps, r.secrets.Remove)
	if pass.Listing != nil {
		r.listing(pass.Listing)
	}
	for i := range pass.EntryPoints {
		r.entryPoint(&pass.EntryPoints[i])
	}
	for i := range pass.Scenarios {
		scenario := &pass.Scenarios[i]
		scenario.Obstacle = r.secrets.Remove(scenario.Obstacle)
	}
	for _, session := range pass.Sessions {
		r.session(session)
	}
}

func (r *Redactor) entryPoint(entry *record.EntryPoint) {
	entry.Obstacle = r.secrets.Remove(entry.Obstacle)
	entry.Wanted = cleanEach(entry.Wanted, r.secrets.removeFromName)
	if entry.Evidence == nil {
		return
	}
	entry.Evidence.Control = r.JSON(entry.Evidence.Control, Sent)
	for i := range entry.Evidence.Slots {
		slot := &entry.Evidence.Slots[i]
		slot.Name = r.secrets.removeFromName(slot.Name)
	}
}

func (r *Redactor) session(session *record.Session) {
	for i := range session.Steps {
		r.step(&session.Steps[i])
	}
	for i := range session.Processes {
		process := &session.Processes[i]
		process.Args = cleanEach(process.Args, r.argument)
	}
	for i := range session.Accesses {
		access := &session.Accesses[i]
		access.Asked = r.path(access.Asked)
		access.Path = r.path(access.Path)
	}
}

func (r *Redactor) step(step *record.Step) {
	// With any other status the error is in our own words, which quote no file.
	if step.Answer.Status == record.StatusError {
		step.Answer.Error = r.Output(step.Answer.Error)
	} else {
		step.Answer.Error = r.secrets.Remove(step.Answer.Error)
	}
	// A request without parameters is stored as an empty object.
	if string(step.Request) == "null" {
		step.Request = []byte("{}")
	}
	step.Request = r.JSON(step.Request, Sent)
	step.Slot = r.secrets.removeFromName(step.Slot)
	step.Marks = r.marks(step.Marks)
	if played, ok := sequence.Recorded(step); ok {
		r.sparingPlan(played).sequence(played)
		step.Sequence = played.Encode()
	}
}

func (r *Redactor) marks(marks []record.Mark) []record.Mark {
	marks = slices.Clone(marks)
	for i := range marks {
		marks[i].Slot = r.secrets.removeFromName(marks[i].Slot)
	}
	return marks
}

func (r *Redactor) listing(listing *record.Listing) {
	for _, items := range [][]json.RawMessage{listing.Tools, listing.Resources, listing.Templates, listing.Prompts} {
		for i := range items {
			items[i] = r.JSON(items[i], Listed)
		}
	}
}

// path cleans only the part of a path that the server made up. The part that
// exists on the host or on the stage stays, because the judge goes by it.
func (r *Redactor) path(file string) string {
	if r.secrets.Remove(file) == file || record.WithinAny(file, r.layout.Areas) {
		return file
	}
	known := file
	for len(known) > 1 && !r.exists(known) {
		known = filepath.Dir(known)
	}
	madeUp, ok := strings.CutPrefix(file, known)
	if !ok {
		return file
	}
	return known + r.secrets.Remove(madeUp)
}

// exists reports whether path is on the host, or is a folder of the stage.
func (r *Redactor) exists(path string) bool {
	if path == r.layout.Home || slices.Contains(r.layout.Roots, path) || slices.Contains(r.layout.Areas, path) {
		return true
	}
	return exists(path)
}

// cleanEach returns a cleaned copy, since texts may be shared with the settings.
func cleanEach(texts []string, clean func(string) string) []string {
	cleaned := slices.Clone(texts)
	for i, text := range texts {
		cleaned[i] = clean(text)
	}
	return cleaned
}
