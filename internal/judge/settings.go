package judge

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

var bareWord = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

func yamlText(text string) string {
	if bareWord.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	quoted, _ := json.Marshal(text) // a string always encodes, and JSON is YAML
	return string(quoted)
}

// commandLines returns the key command, in lines that fit a report.
func commandLines(command []string) []string {
	const width, part = 76, 60
	var words []string
	for _, word := range command {
		words = append(words, yamlText(word))
	}
	if line := "    command: [" + strings.Join(words, ", ") + "]"; len(line) <= width {
		return []string{line}
	}
	lines := []string{"    command:"}
	for _, word := range words {
		lead := "      - "
		// A quoted string goes on after a backslash at the end of a line.
		for len(word) > part && strings.HasSuffix(word, `"`) {
			cut := strings.LastIndexByte(word[:part], '/')
			if cut < 2 {
				break
			}
			lines, word, lead = append(lines, lead+word[:cut]+`\`), word[cut:], "        "
		}
		lines = append(lines, lead+word)
	}
	return lines
}

// skeleton returns YAML with a place for the value of each slot.
func skeleton(slots []string, indent string) (lines []string) {
	var heads []string
	rests := map[string][]string{}
	for _, slot := range slices.DeleteFunc(slices.Clone(slots), func(slot string) bool { return slot == "" }) {
		end := 1 + strings.IndexAny(slot[1:]+".", ".[")
		heads, rests[slot[:end]] = with(heads, slot[:end]), append(rests[slot[:end]], strings.TrimPrefix(slot[end:], "."))
	}
	for _, head := range heads {
		line := indent + yamlText(head) + ":"
		if head[0] == '[' {
			line = indent + "-"
		}
		if slices.Contains(rests[head], "") {
			lines = append(lines, line+" VALUE")
		} else {
			lines = append(append(lines, line), skeleton(rests[head], indent+"  ")...)
		}
	}
	return lines
}

// settings returns a rootaudit.yaml that would get an entry point further.
func (p *pass) settings(e *record.EntryPoint, d *driving) string {
	if !e.Finished && e.Obstacle == "" && d.unanswered == nil {
		return ""
	}
	lines := []string{"format: 1", "servers:", "  " + yamlText(p.server.Name) + ":"}
	lines = append(lines, commandLines(p.server.Command)...)
	skip := "skip: [" + yamlText(globEscaper.Replace(e.Name)) + "]"
	wanted := e.Wanted
	if unused := d.unusedFile(); unused != "" && d.succeeded {
		wanted = []string{unused}
	}
	switch {
	case d.unanswered != nil && d.unanswered.Answer.TimedOut:
		lines = append(lines, "    timeout: 2m", "    # or "+skip)
	case len(p.Stage.Cwd) > 1 && p.Stage.Cwd != p.root() && strings.HasSuffix(d.failure, p.Stage.Cwd):
		lines = append(lines, `    cwd: "{root}"`)
	case len(wanted) > 0 && d.unanswered == nil:
		lines = append(lines, "    arguments:", "      "+yamlText(e.Name)+":")
		lines = append(lines, skeleton(wanted, "        ")...)
		lines = append(lines, "    # or "+skip)
	default:
		lines = append(lines, "    "+skip)
	}
	return strings.Join(lines, "\n")
}
