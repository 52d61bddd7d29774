package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rootaudit/rootaudit/internal/calls"
)

// LoadCalls reads a file that capture wrote, and that the user may have edited.
func LoadCalls(path string) ([]*calls.Call, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > calls.MaxFileSize {
		return nil, &mistake{path: path, cause: calls.ErrTooLarge}
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if len(text) > calls.MaxFileSize {
		return nil, &mistake{path: path, cause: calls.ErrTooLarge}
	}
	parser := calls.Parser{File: path}
	var mistakes []*mistake
	for line := range strings.Lines(text) {
		err := parser.Add(line)
		if err == nil {
			continue
		}
		if hint := pastedHint(strings.TrimPrefix(line, utf8BOM)); hint != "" {
			err = fmt.Errorf("%w; %s", err, hint)
		}
		mistakes = append(mistakes, &mistake{path: path, line: parser.Lines, cause: err})
		if errors.Is(err, calls.ErrNoFormat) || errors.Is(err, calls.ErrNewer) || errors.Is(err, calls.ErrTooMany) {
			break
		}
	}
	if len(mistakes) > 0 {
		return nil, joinMistakes(mistakes)
	}
	if len(parser.Calls) == 0 {
		return nil, mistakef(path, 0, "no calls; capture keeps only those that succeed, and only on stdio")
	}
	return parser.Calls, nil
}

func (d *settingsDecoder) calls(it item) []*calls.Call {
	path := d.word(it)
	if path == "" {
		return nil
	}
	loaded, err := LoadCalls(beside(d.path, d.env.tilde(path)))
	if err != nil {
		d.failf(it.line, "calls %w", err)
	}
	return loaded
}
