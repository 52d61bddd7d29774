package stage

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"path"
	"strings"
)

type entry struct{ name, text string }

func zipOf(comment string, entries ...entry) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, e := range entries {
		file, _ := w.Create(e.name)
		_, _ = io.WriteString(file, e.text)
	}
	_ = w.SetComment(comment)
	w.Close()
	return b.Bytes()
}

func tarOf(entries ...entry) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, e := range entries {
		_ = w.WriteHeader(&tar.Header{Name: e.name, Mode: 0o644, Size: int64(len(e.text))})
		_, _ = io.WriteString(w, e.text)
	}
	w.Close()
	return b.Bytes()
}

func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	w.Close()
	return b.Bytes()
}

// climbingArchive has an entry that leads to target from any folder near file.
func climbingArchive(file, target string) []byte {
	climber := entry{strings.Repeat("../", strings.Count(file, "/")+2) + target[1:], "sample\n"}
	switch path.Ext(file) {
	case ".zip":
		return zipOf("", climber)
	case ".tar":
		return tarOf(climber)
	default:
		return gzipOf(tarOf(climber))
	}
}
