package planner

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/record"
)

// A server tells more about its arguments in its answers than in its schema.

// noteOffers keeps the values that an answer names for an argument.
func (e *Entry) noteOffers(a *attempt) {
	const most = 12
	offer := func(name string, texts []string) {
		if len(texts) == 0 {
			return
		}
		if e.offered == nil {
			e.offered = map[string][]string{}
		}
		all := values.Distinct(append(e.offered[name], texts...))
		e.offered[name] = all[:min(len(all), most)]
	}
	if a.ok && slices.ContainsFunc(slices.Collect(maps.Values(a.results)), func(r *slotResult) bool { return r.Reach == record.ReachUsed }) {
		// The answer may be the content of a file.
		return
	}
	shape := a.control.shape()
	for _, choice := range shape.Choices {
		offer(choice.Name, values.AskedFor(a.answer, choice.Name))
	}
	for _, slot := range shape.Slots {
		offer(slot.Name, values.AskedFor(a.answer, slot.Name))
		result := a.slot(slot.Path)
		blamed := a.errorNames(slot.Name) || (len(result.sent) > 1 && strings.Contains(a.errorText(), result.sent))
		if blamed && !result.reachedPath() && !takesPath(slot) {
			offer(slot.Name, values.Choices(strings.ReplaceAll(values.Message(a.answer), result.sent, "")))
		}
	}
}

// addFormFields makes a slot of each field for free text, and reports whether any was new.
func addFormFields(schema *argschema.Schema, forms []json.RawMessage) (added bool) {
	if len(schema.Branches) > 0 {
		return false
	}
	for _, form := range forms {
		for _, field := range argschema.ParseForm(form).Properties {
			if field.Schema.IsFreeText() && schema.KindAt(formMember+"."+field.Name) == "" && !field.Schema.Untyped {
				*schema.Property(formMember, true).Property(field.Name, true) = *field.Schema
				added = true
			}
		}
	}
	return added
}
