package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	// maxFileSize is generous because Claude Code keeps its history beside its
	// servers.
	maxFileSize = 64 << 20
	utf8BOM     = "\xef\xbb\xbf"
)

// readText returns a file's text as UTF-8, with LF line ends and no BOM.
func readText(path string) (string, error) {
	data, err := readBounded(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", &mistake{path: path, cause: err}
	}
	return decodeText(path, data)
}

func readBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, errors.New("too large to be a configuration file")
	}
	return data, err
}

func decodeText(path string, data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return "", mistakef(path, 0, "this is a zip archive; a bundle is given with --mcp-config, and its name ends in .mcpb")
	}
	if order, ok := utf16Order(data); ok {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return "", mistakef(path, 0, "read as UTF-16: %w", err)
		}
	}
	text := strings.TrimLeft(string(data), utf8BOM)
	text = strings.TrimRight(text, "\x1a") // the end-of-file mark of DOS's copy
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	if strings.ContainsRune(text, 0) {
		return "", mistakef(path, 0, "not text in UTF-8 or UTF-16; save it as UTF-8")
	}
	// The other encodings cannot be told apart, and a wrong guess would name
	// another folder.
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return "", mistakef(path, number, "not UTF-8, perhaps Windows-1252 or Latin-1; save the file as UTF-8")
		}
	}
	return text, nil
}

// utf16Order recognises UTF-16 by its BOM, or by the zero half of a first
// character that is ASCII.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(data) < 2:
		return order, false
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

// pastedHint names the damage that a web page or a word processor does to a
// line, or returns "".
func pastedHint(line string) string {
	switch {
	case strings.HasPrefix(line, "```"):
		return "this line is the fence of a Markdown code block; remove it and the closing one"
	case strings.ContainsAny(line, "\u00a0\u202f"):
		return "this line has a no-break space; use plain spaces"
	case strings.ContainsAny(line, "\u200b\ufeff"):
		return "this line has an invisible character; type it again"
	case strings.ContainsAny(line, "“”‘’"):
		return `this line has curly quotes; use straight ones (")`
	}
	return ""
}

// lineOf returns the line with the given number, counted from 1, or "".
func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return strings.TrimSuffix(line, "\n")
		}
	}
	return ""
}
