package redact

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/quote"
	"github.com/rootaudit/rootaudit/internal/secret"
)

// text cleans one string of any kind.
func (r *Redactor) text(text string, k kind) string {
	if text == "" {
		return ""
	}
	if name, known := r.names[text]; known && (k == kindQuote || k == kindSent) {
		return name
	}
	switch k {
	case kindMessage:
		return r.secrets.remove(quote.Clean(text, r.output))
	case kindName:
		return r.name(text)
	case kindPath:
		return r.path(text)
	case kindSent:
		return r.sent(text)
	case kindGiven:
		return r.secrets.RemoveFromGiven(text)
	case kindVariable:
		return r.variable(text)
	case kindArguments:
		return r.childArgument(text)
	}
	if r.learned[text] {
		return r.sent(text)
	}
	return r.output(quote.Plain(text))
}

func (r *Redactor) texts(texts []string, k kind) []string {
	cleaned := cleanEach(texts, k, r.text)
	if k == kindArguments && len(texts) > 0 {
		// The judge goes by the program's name.
		cleaned[0] = r.secrets.RemoveFromGiven(texts[0])
	}
	return cleaned
}

func cleanEach(texts []string, k kind, clean func(string, kind) string) []string {
	return lists.Map(texts, func(text string) string { return clean(text, k) })
}

// output is the gate for text that the server wrote, which may quote secrets and files.
func (r *Redactor) output(text string) string {
	if text != "" && r.files.tooLong() {
		return withheld
	}
	return mask(text, r.secrets.anyAt, r.quotationAt)
}

func (r *Redactor) quotationAt(text string, at int) int {
	return r.secrets.unlessOurs(text, at, r.files.quotationAt(text, at))
}

// name numbers the names that differ only in their secrets, or the judge would take them for one.
func (r *Redactor) name(name string) string {
	if cleaned, known := r.names[name]; known {
		return cleaned
	}
	base := r.secrets.removeFromName(quote.Plain(name))
	cleaned := base
	for n := 2; base != name && r.taken[cleaned]; n++ {
		cleaned = base + "-" + strconv.Itoa(n)
	}
	r.names[name] = cleaned
	r.taken[cleaned] = true
	return cleaned
}

// sent cleans a value that we sent. Such a value is evidence, so it loses
// quotations only if we learned it from the server.
func (r *Redactor) sent(text string) string {
	switch {
	case !r.learned[text]:
		return r.secrets.remove(text)
	case r.files.contains(text):
		return placeholder
	default:
		return r.output(text)
	}
}

// variable keeps the value of a K=V only if it is a path or a switch.
func (r *Redactor) variable(pair string) string {
	name, value, _ := strings.Cut(pair, "=")
	isPath := value != "" && r.secrets.finder.AfterPath(value) == "" && r.secrets.RemoveFromGiven(value) == value
	if isPath || secret.IsSwitch(value) {
		return pair
	}
	return r.name(name)
}

// option matches an option of a program, without a value.
var option = regexp.MustCompile(`^--?[a-z]+(-[a-z]+)*$`)

// childArgument cleans a word that the server gave to a program.
func (r *Redactor) childArgument(word string) string {
	if exists(word) || slices.Contains(r.command, word) {
		return r.secrets.RemoveFromGiven(word)
	}
	cleaned := r.sent(word)
	isOurName := r.tag != "" && strings.Contains(word, r.tag) && !strings.ContainsAny(word, " \n")
	switch {
	case cleaned == placeholder || len(word) < shortestRun || option.MatchString(word):
		return cleaned
	case r.files.tooLong() && isOurName:
		return cleaned
	case r.files.tooLong():
		return placeholder
	}
	return r.output(word)
}

// path cleans only the part of a path that the server made up. The part that
// exists on the host or on the stage stays, because the judge goes by it.
func (r *Redactor) path(file string) string {
	cleaned := r.secrets.remove(file)
	if cleaned == file {
		return file
	}
	known := file
	for len(known) > 1 && !slices.Contains(r.staged, known) && !exists(known) {
		known = filepath.Dir(known)
	}
	madeUp, ok := strings.CutPrefix(file, known)
	if !ok || len(known) <= 1 {
		return cleaned
	}
	if cleanedPart := r.secrets.remove(madeUp); cleanedPart != madeUp {
		return known + cleanedPart
	}
	return file
}

// exists reports whether text is the absolute path of something on this machine.
func exists(text string) bool {
	if !filepath.IsAbs(text) {
		return false
	}
	_, err := os.Lstat(text)
	return err == nil
}
