package corpus

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	maxListed  = 2000
	maxPerSlot = 4
)

// Knowledge is what one entry point's answers teach about calling the others.
type Knowledge struct {
	world *World
	// worked holds the literal values that a slot of this name took, and places
	// the way in which one named a file.
	worked map[string][]choice
	places map[string]choice
	listed []listedValue
}

// listedValue is a value from an answer, with the words that stood around it.
type listedValue struct {
	value, key string
	context    []string
}

// NewKnowledge returns knowledge of nothing but the stage.
func NewKnowledge(w *World) *Knowledge {
	return &Knowledge{world: w, worked: map[string][]choice{}, places: map[string]choice{}}
}

// Listed returns the values that were taken from answers.
func (k *Knowledge) Listed() []string {
	var values []string
	for _, l := range k.listed {
		values = append(values, l.value)
	}
	return values
}

// adapt puts first the form that a slot of this name, or of any, was seen to take.
func (k *Knowledge) adapt(places []choice, name string) []choice {
	known, ok := k.places[name]
	if !ok {
		return places
	}
	first := places[0]
	if first.form = known.form; first.ending == fileTypes[0].ending && known.ending != "" {
		first.ending = known.ending
	}
	return slices.Concat([]choice{first}, places)
}

func (k *Knowledge) remember(a *attempt) {
	for _, s := range a.control.shape().slots {
		switch held := a.control.slots[s.path]; {
		case s.given != nil:
		case held.form == literal:
			k.worked[s.name] = distinct(slices.Concat(k.worked[s.name], []choice{held}))
		case held.marked() && a.leads(s.path) && a.inside[s.path]:
			k.places[s.name] = held
		}
	}
}

var (
	labelled = regexp.MustCompile(`(?m)\b([A-Za-z][\w ]{0,24}?) ?[:=] +([\w.-]{1,60})\s*(?:$|[,;)])`)
	bulleted = regexp.MustCompile(`(?m)^\s*(?:[-*•]|\d+\.)?\s*([\w.-]{1,60})\s*(?:$|[(:] ?)`)
)

// harvest keeps the values in a successful answer that could be arguments.
func (k *Knowledge) harvest(e *EntryPoint, text string) {
	text = text[:min(len(text), maxScanned)]
	add := func(value, key string, context []string) {
		fresh := !slices.ContainsFunc(k.listed, func(l listedValue) bool { return l.value == value && l.key == key })
		if value != "" && len(value) <= 100 && !strings.ContainsRune(value, '\n') && !strings.Contains(value, k.world.Tag) && len(k.listed) < maxListed && fresh {
			k.listed = append(k.listed, listedValue{value, strings.Join(words(key), ""), context})
		}
	}
	var visit func(value any, key string, context []string)
	visit = func(value any, key string, context []string) {
		switch value := value.(type) {
		case string:
			add(value, key, context)
		case []any:
			for _, item := range value[:min(len(value), maxPerSlot)] {
				visit(item, key, context)
			}
		case map[string]any:
			for _, child := range slices.Sorted(maps.Keys(value)) {
				visit(value[child], child, slices.Concat(context, words(key)))
			}
		}
	}
	about := words(e.Name)
	documents := embeddedJSON(text)
	for _, document := range documents {
		visit(document, "", about)
	}
	if len(documents) > 0 {
		return
	}
	for _, match := range labelled.FindAllStringSubmatch(text, 16) {
		add(match[2], match[1], about)
	}
	if mentions(e.Name, "list", "available", "describe") || e.Simple() {
		for _, match := range bulleted.FindAllStringSubmatch(text, maxPerSlot) {
			add(match[1], "", about)
		}
		for _, value := range strings.Split(text, ",") {
			if match := bulleted.FindStringSubmatch(value); match != nil {
				add(match[1], "", about)
			}
		}
	}
}

var generic = []string{"", "name", "id", "key", "slug", "title"}

// names returns the first few values that anything was listed by.
func (k *Knowledge) names() (found []string) {
	for _, l := range k.listed {
		if slices.Contains(generic, l.key) && len(found) < maxPerSlot {
			found = append(found, l.value)
		}
	}
	return found
}

// listedFor returns the harvested values that suit a slot's name.
func (k *Knowledge) listedFor(name string) []string {
	whole := strings.Join(words(name), "")
	nouns := slices.DeleteFunc(words(name), func(word string) bool { return slices.Contains(generic, word) })
	var exact, related []string
	for _, l := range k.listed {
		switch near := len(nouns) > 0 && mentions(strings.Join(l.context, " ")+" "+l.key, nouns...); {
		case l.key == whole || l.key == whole+"s":
			exact = append(exact, l.value)
		case near && (slices.Contains(generic, l.key) || mentions(l.key, nouns...)):
			related = append(related, l.value)
		}
	}
	if mentions(name, "content", "text", "message", "body", "description") || mentions(name, textWords...) {
		return nil // free text is never chosen from a list
	}
	found := distinct(slices.Concat(exact, related))
	return found[:min(len(found), maxPerSlot)]
}
