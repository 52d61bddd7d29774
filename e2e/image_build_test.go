package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	archive "github.com/google/go-containerregistry/pkg/v1/tarball"
)

// This file builds the images that the tests audit.

// layer is the entries of one, in their order.
type layer []layerEntry

type layerEntry struct {
	tar.Header
	content []byte
}

func (l layer) file(name, text string) layer {
	return append(l, layerEntry{tar.Header{Name: name, Mode: 0o755, Size: int64(len(text))}, []byte(text)})
}

func (l layer) link(kind byte, name, target string) layer {
	return append(l, layerEntry{Header: tar.Header{Name: name, Typeflag: kind, Linkname: target, Mode: 0o755}})
}

// copied adds a file or a tree of the host's.
func (l layer) copied(t testing.TB, name, source string) layer {
	t.Helper()
	source, err := filepath.EvalSymlinks(source)
	must(t, err)
	must(t, filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(file); err == nil {
			l = l.link(tar.TypeSymlink, name+file[len(source):], target)
			return nil
		}
		content, err := os.ReadFile(file)
		l = l.file(name+file[len(source):], string(content))
		return err
	}))
	return l
}

// nodeLayer holds the host's Node, with its libraries and no shell.
func nodeLayer(t testing.TB) layer {
	t.Helper()
	need(t, "node")
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	must(t, err)
	program := strings.TrimSpace(string(node))
	libraries, err := exec.Command("ldd", program).Output()
	must(t, err)
	l := layer{}.copied(t, "usr/local/bin/node", program)
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
		l = l.copied(t, library, library)
	}
	// Debian keeps some of Node's own modules in files.
	for _, module := range []string{"acorn", "acorn-walk", "cjs-module-lexer", "undici", "minimatch"} {
		if dir := "/usr/share/nodejs/" + module; program == "/usr/bin/node" && isThere(dir) {
			l = l.copied(t, dir, dir)
		}
	}
	return l.file("etc/passwd", "root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n")
}

func isThere(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func buildImage(t testing.TB, config v1.Config, layers ...layer) v1.Image {
	t.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	must(t, err)
	for _, entries := range layers {
		var packed bytes.Buffer
		w := tar.NewWriter(&packed)
		for _, entry := range entries {
			must(t, w.WriteHeader(&entry.Header))
			_, err := w.Write(entry.content)
			must(t, err)
		}
		must(t, w.Close())
		built, err := archive.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil },
			archive.WithCompressedCaching, archive.WithCompressionLevel(gzip.NoCompression)) // Node takes seconds to compress
		must(t, err)
		image, err = mutate.AppendLayers(image, built)
		must(t, err)
	}
	return image
}

// archived saves an image, and returns its name for a launch line.
func archived(t testing.TB, image v1.Image) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "image.tar")
	must(t, archive.WriteToFile(file, name.MustParseReference("example.test/server:1"), image))
	return "docker-archive:" + file
}
