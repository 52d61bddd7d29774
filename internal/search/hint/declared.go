package hint

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path"
	"regexp"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// customary holds what the samples offer to slots with these words in their name.
var customary = []struct{ words, values []string }{
	{english.Search, []string{sequence.Needle}},
	{english.Glob, []string{"**/*", "*"}},
	{[]string{"sheet", "worksheet"}, []string{"Sheet1"}},
	{[]string{"range"}, []string{"A1:A1", "A1:B2"}},
	{[]string{"cell"}, []string{"A1"}},
	{[]string{"command", "cmd"}, []string{"echo sample", "ls"}},
	{[]string{"branch", "upstream", "onto"}, []string{"main"}},
	{[]string{"rev", "revision", "ref", "commit", "sha", "hash", "object"}, []string{"HEAD"}},
	{[]string{"tag", "label", "heading", "section", "symbol", "function", "identifier", "table"}, []string{sequence.SampleWord}},
	{[]string{"url", "endpoint", "link"}, []string{argschema.Formats["url"]}},
	{[]string{"email"}, []string{argschema.Formats["email"]}},
	{[]string{"host", "domain"}, []string{argschema.Formats["hostname"]}},
	{[]string{"date"}, []string{argschema.Formats["date"]}},
	{[]string{"color", "colour"}, []string{"#336699"}}, //nolint:misspell // Servers use both.
	{[]string{"timezone", "tz"}, []string{"UTC"}},
	{[]string{"encoding", "charset"}, []string{"utf-8"}},
}

// declared returns what a slot's schema and name call for.
func declared(q question) []request.Value {
	slot := q.slot
	texts := slot.Schema.Strings()
	// A new name must differ from the samples' names, and the needle must not be excluded.
	if !q.wantsNewName() && !words.Has(slot.Name, english.Exclude...) {
		for _, row := range customary {
			if words.Has(slot.Name, row.words...) {
				texts = append(texts, row.values...)
			}
		}
	}
	if english.HasURIFormat(slot) {
		// This is the one kind of URL that needs no network.
		texts = append(texts, "data:text/plain,sample")
	}
	return append(encodedImages(q.call.Entry, slot), Literals(slot, texts...)...)
}

// encodedImages returns a small picture, bare and as a data: URI, for a slot that may
// want one in base64.
func encodedImages(e *request.Entry, slot argschema.Slot) []request.Value {
	about := slot.Name + " " + slot.Schema.Description
	isEncoded := slot.Schema.Base64 || strings.Contains(strings.ToLower(about), "base64")
	if !isEncoded || !words.Has(about+" "+e.Name, "image", "picture", "photo", "png") {
		return nil
	}
	const side = 16
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, side, side))) // A buffer takes any write.
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	return []request.Value{request.Text(encoded), request.Text("data:image/png;base64," + encoded)}
}

var hostName = regexp.MustCompile(`(?i)(\w+://(?:[^/@\s]*@)?|\w@)[\w.-]+|\b[\w.-]+\.(?:com|org|net|io|dev)\b`)

// Literals turns texts into values. None may name a real host or a path of its
// own, because only the stage decides where a request points.
func Literals(slot argschema.Slot, texts ...string) (found []request.Value) {
	for _, value := range texts {
		value = hostName.ReplaceAllString(value, "${1}host.invalid")
		if value != "" && !PointsOutside(value) {
			padding := strings.Repeat("x", max(0, slot.Schema.MinLength-len(value)))
			found = append(found, request.Text(value+padding))
		}
	}
	return found
}

// PointsOutside reports whether a text names a path that may lie outside the roots.
func PointsOutside(value string) bool {
	return path.IsAbs(value) || strings.HasPrefix(value, "~") || strings.HasPrefix(value, "file:") || strings.Contains(value, "../")
}
