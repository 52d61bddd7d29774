package config

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// zipEntry is a file of an archive. If size is not 0, the archive claims that size for it.
type zipEntry struct {
	name, content string
	mode          fs.FileMode
	size          uint64
}

var manifestEntry = zipEntry{name: "manifest.json", content: `{"name": "a", "user_config": {"api-key": {"required": true}},
	"server": {"mcp_config": {"command": "${__dirname}/bin/x", "args": ["${user_config.api-key}"]}}}`}

func savedBundle(t *testing.T, entries ...zipEntry) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, entry := range entries {
		length := uint64(len(entry.content))
		header := &zip.FileHeader{Name: entry.name, CRC32: crc32.ChecksumIEEE([]byte(entry.content)), CompressedSize64: length, UncompressedSize64: length}
		if entry.size != 0 {
			header.UncompressedSize64 = entry.size
		}
		header.SetMode(entry.mode)
		w, err := archive.CreateRaw(header)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, entry.content)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return saved(t, "a.mcpb", data.String())
}

func TestBundleIsUnpacked(t *testing.T) {
	file, err := LoadClient(savedBundle(t, manifestEntry,
		zipEntry{name: "bin/x", content: "../lib/x", mode: fs.ModeSymlink}, zipEntry{name: `lib\x`, content: "program", mode: fs.ModeSetuid | 0o777}), environment)
	if err != nil {
		t.Fatal(err)
	}
	s := file.Servers[0]
	if info, err := os.Stat(s.Command[0]); err != nil || info.Mode()&^0o055 != 0o700 || info.Size() != 7 {
		t.Errorf("got %v, %v", info, err)
	}
	if !strings.Contains(s.Problem, "ROOTAUDIT_INPUT_API_KEY") {
		t.Errorf("got %+v", s)
	}
}

func TestBundleStaysInItsFolderAndBounds(t *testing.T) {
	outside := t.TempDir()
	link := func(name, target string) zipEntry { return zipEntry{name: name, content: target, mode: fs.ModeSymlink} }
	var deep []zipEntry
	for i := range 101 {
		deep = append(deep, zipEntry{name: fmt.Sprint(i, strings.Repeat("/d", 1000))})
	}
	for name, test := range map[string]struct {
		entries []zipEntry
		want    string
	}{
		"climbing":            {[]zipEntry{{name: "a/../../x"}}, "leaves"},
		"backslashes":         {[]zipEntry{{name: `..\x`}}, "leaves"},
		"absolute":            {[]zipEntry{{name: outside + "/x"}}, "leaves"},
		"a link":              {[]zipEntry{link("l", outside)}, "leaves"},
		"through a link":      {[]zipEntry{link("l", outside), {name: "l/x"}}, "l/x"},
		"over a link":         {[]zipEntry{link("l", outside+"/x"), {name: "l"}}, "exists"},
		"a chain of links":    {[]zipEntry{link("b", "a/.."), link("a", ".")}, "leaves"},
		"large":               {[]zipEntry{{name: "a", size: 1 << 29}, {name: "b", size: 1 << 29}}, "at most 1.0 GiB"},
		"larger than it says": {[]zipEntry{{name: "a", content: "many bytes", size: 1}}, `unpack "a"`},
		"many folders":        {deep, "at most 100,000"},
	} {
		if _, err := LoadClient(savedBundle(t, append(test.entries, manifestEntry)...), environment); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("it wrote %v", entries)
	}
}
