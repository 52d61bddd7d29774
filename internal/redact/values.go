package redact

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
)

// urlScheme matches the start of a URL, which many texts share.
var urlScheme = regexp.MustCompile(`[a-z][a-z0-9+]*:///?`)

// valueSet finds values in text, in each form that a program may write them.
type valueSet struct {
	// lengths holds those of the forms that begin with the same shortestSecret bytes.
	lengths map[string][]int
	forms   map[string]bool
	// runs holds every run of shortestRun bytes in the forms.
	runs map[[shortestRun]byte]bool
}

func (v *valueSet) isEmpty() bool { return len(v.forms) == 0 }

func (v *valueSet) add(values ...string) {
	if v.forms == nil {
		*v = valueSet{lengths: map[string][]int{}, forms: map[string]bool{}, runs: map[[shortestRun]byte]bool{}}
	}
	for _, value := range values {
		for _, form := range formsOf(value) {
			if len(form) >= shortestSecret && !v.forms[form] {
				v.addForm(form)
			}
		}
	}
}

func (v *valueSet) addForm(form string) {
	v.forms[form] = true
	start := form[:shortestSecret]
	v.lengths[start] = lists.AppendNew(v.lengths[start], len(form))
	for _, part := range urlScheme.Split(form, -1) {
		for at := 0; at+shortestRun <= len(part); at++ {
			v.runs[runOf(part[at:])] = true
		}
	}
}

// wholeAt returns the length of the longest value that begins at an offset, or 0.
func (v *valueSet) wholeAt(text string, at int) (longest int) {
	for _, length := range v.lengths[text[at:min(len(text), at+shortestSecret)]] {
		if at+length <= len(text) && v.forms[text[at:at+length]] {
			longest = max(longest, length)
		}
	}
	return longest
}

func (v *valueSet) runAt(text string, at int) int {
	if at+shortestRun <= len(text) && v.runs[runOf(text[at:])] {
		return shortestRun
	}
	return 0
}

func runOf(text string) (run [shortestRun]byte) {
	copy(run[:], text)
	return run
}

// formsOf returns a value and the other ways in which a program writes it. Escapes
// need no form, since mask undoes them.
func formsOf(value string) (forms []string) {
	decoded, _ := url.PathUnescape(value) // Without a second form, the first is enough.
	for _, part := range slices.Compact([]string{value, decoded}) {
		forms = append(forms, part, strings.ReplaceAll(part, " ", "+"))
		if len(part) < shortestRun {
			continue
		}
		// A URL's host is put in small letters, for one.
		forms = append(forms, strings.ToLower(part), strings.ToUpper(part), hex.EncodeToString([]byte(part)))
		// In base64 it depends on what stands before it, in three ways.
		const group = 3
		for skip := range group {
			whole := (len(part) - skip) / group * group
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(part[skip:skip+whole])))
		}
	}
	return forms
}
