package outline

import (
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/rootaudit/rootaudit/record"
)

// Read returns the text of a file in the sandbox, or "".
type Read func(file string) string

// origins leads from a place in a file that ran to the source that it was made from.
type origins struct {
	file  string
	lines []string
	// sourceMap is nil if there is none. Its sources are named from mapFolder.
	sourceMap *sourcemap.Consumer
	mapFolder string
	// sections holds the modules that a bundler's comments mark, in their order.
	sections []section
}

type section struct {
	firstLine int
	isLibrary bool
}

var (
	mapComment = regexp.MustCompile(`^//[#@] sourceMappingURL=(\S+)`)
	// moduleComment matches what esbuild, Bun, Rolldown and webpack write above each module.
	moduleComment = regexp.MustCompile(`^;?(// (CONCATENATED MODULE: )?|//#region |/\*\*\*/ ")[\w@.+/-]+\.([cm]?[jt]sx?|json)(":?)?\s*$`)
	bundlerScheme = regexp.MustCompile(`^(webpack://[^/]*/|file://)`)
)

func newOrigins(file, text string, read Read) *origins {
	o := &origins{file: file, lines: strings.Split(text, "\n")}
	var mapURL string
	for i, line := range o.lines {
		if match := mapComment.FindStringSubmatch(line); match != nil {
			mapURL = match[1]
		} else if moduleComment.MatchString(line) {
			o.sections = append(o.sections, section{i + 1, isLibrary(line)})
		}
	}
	if mapURL != "" {
		o.readMap(mapURL, read)
	}
	return o
}

func isLibrary(source string) bool { return strings.Contains(source, "node_modules/") }

// readMap leaves the file without a map if that cannot be read.
func (o *origins) readMap(mapURL string, read Read) {
	o.mapFolder = path.Dir(o.file)
	var data []byte
	if _, encoded, isInline := strings.Cut(mapURL, ";base64,"); isInline {
		data, _ = base64.StdEncoding.DecodeString(encoded)
	} else if name, err := url.PathUnescape(mapURL); err == nil {
		mapFile := record.InFolder(o.mapFolder, name)
		o.mapFolder = path.Dir(mapFile)
		data = []byte(read(mapFile))
	}
	// The library panics at some damaged maps.
	defer func() { _ = recover() }()
	o.sourceMap, _ = sourcemap.Parse("", data)
}

// mapped returns the source as the map names it, or "".
func (o *origins) mapped(line, column int) (source string, sourceLine int) {
	if o.sourceMap == nil {
		return "", 0
	}
	defer func() { _ = recover() }()
	source, _, sourceLine, _, _ = o.sourceMap.Source(line, max(column-1, 0))
	return source, sourceLine
}

// place returns where a place comes from, and whether that is the server's own code.
func (o *origins) place(line, column int) (_ record.Frame, isOwn bool) {
	if source, sourceLine := o.mapped(line, column); source != "" {
		file := path.Clean(record.InFolder(o.mapFolder, bundlerScheme.ReplaceAllString(source, "")))
		// A loader names the file that it compiled, which may itself be installed.
		return record.Frame{File: file, Line: sourceLine}, !isLibrary(source) || file == o.file
	}
	after, _ := slices.BinarySearchFunc(o.sections, line+1, func(s section, line int) int { return s.firstLine - line })
	return record.Frame{File: o.file, Line: line}, after == 0 || !o.sections[after-1].isLibrary
}

// maxText bounds the part of a line that is kept.
const maxText = 200

// text returns the line of source that a place comes from, or "" if that was not shipped.
func (o *origins) text(line, column int, read Read) string {
	lines := o.lines
	if source, sourceLine := o.mapped(line, column); source != "" {
		content := o.sourceMap.SourceContent(source)
		if content == "" {
			at, _ := o.place(line, column)
			content = read(at.File)
		}
		lines, line, column = strings.Split(content, "\n"), sourceLine, 0
	}
	if line < 1 || line > len(lines) {
		return ""
	}
	return excerpt(lines[line-1], column)
}

// excerpt keeps the whole words around a column of a long line, since a part of a secret could not be redacted.
func excerpt(line string, column int) string {
	if trimmed := strings.TrimSpace(line); len(trimmed) <= maxText {
		return trimmed
	}
	isInWord := func(r rune) bool { return !strings.ContainsRune(" \t,;(){}", r) }
	start := min(max(0, column-maxText/4), len(line))
	end := min(start+maxText, len(line))
	part, before, after := line[start:end], "", ""
	if start > 0 {
		part, before = strings.TrimLeftFunc(part, isInWord), "…"
	}
	if end < len(line) {
		part, after = strings.TrimRightFunc(part, isInWord), "…"
	}
	return before + strings.TrimSpace(part) + after
}
