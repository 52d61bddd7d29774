package config

import (
	"errors"
	"fmt"
	"os"

	"go.yaml.in/yaml/v3"
)

// docs/configuration.md states the sizes of files. A parsed file takes up to 200 times its
// size in memory, so each is checked before the work that it bounds.
const (
	// MaxFileSize is for YAML, TOML and .env files.
	MaxFileSize = 2 << 20
	maxJSONSize = 64 << 20
	// maxClaudeSize is for Claude Code's file with its history, which is not kept.
	maxClaudeSize = 1 << 30
	// maxValues counts the keys and values of a file, with aliases written out.
	maxValues = 1 << 20
	maxDepth  = 100
	maxKey    = 4096
	// maxServers is for one file, and maxSaves for the patterns of one script.
	maxServers = 10_000
	maxSaves   = 1000
	// maxLaunchSize bounds a server's arguments and variables, as Linux usually does.
	maxLaunchSize = 2 << 20
	// maxIncluded bounds what one file brings in by its variables and the files that it names.
	maxIncluded = 32 << 20
)

var (
	errTooDeep        = fmt.Errorf("nested too deeply; the limit is %d levels", maxDepth)
	errTooManyValues  = errors.New("more than a million keys and values")
	errTooManyServers = fmt.Errorf("more than %d servers; split the file", maxServers)
	errIncluded       = fmt.Errorf("the variables and files that are named come to more than %d MiB", maxIncluded>>20)
)

func tooLarge(limit int) error {
	return fmt.Errorf("too large; a file of this kind holds at most %d MiB", limit>>20)
}

// treeSize adds up a tree as its readers meet it: an alias counts at each use.
type treeSize struct{ values, bytes int }

// checkTree refuses a tree that would take too long to walk.
func checkTree(path string, top *yaml.Node) error {
	if at, err := new(treeSize).add(top, 0); err != nil {
		return &mistake{path: path, line: at.Line, cause: err}
	}
	return nil
}

// add returns the node at which a limit was passed.
func (s *treeSize) add(n *yaml.Node, depth int) (*yaml.Node, error) {
	target := resolve(n)
	s.values++
	s.bytes += len(target.Value)
	switch {
	case depth > maxDepth:
		return n, errTooDeep
	case s.values > maxValues:
		return n, errTooManyValues
	case s.bytes > maxJSONSize:
		return n, fmt.Errorf("aliases expand to more than %d MiB", maxJSONSize>>20)
	}
	for i, child := range target.Content {
		if isKey := target.Kind == yaml.MappingNode && i%2 == 0; isKey && len(resolve(child).Value) > maxKey {
			return child, fmt.Errorf("a key is longer than %d bytes", maxKey)
		}
		if at, err := s.add(child, depth+1); err != nil {
			return at, err
		}
	}
	return nil, nil
}

// allowance counts towards maxIncluded. Without it, a small file could name a large
// one, or a long value, any number of times.
type allowance struct{ used int64 }

func (a *allowance) take(bytes int64) error {
	if a.used += bytes; a.used > maxIncluded {
		return errIncluded
	}
	return nil
}

// takeFile is take for a file of which at most limit bytes will be kept. Its reader
// reports a missing one.
func (a *allowance) takeFile(path string, limit int64) error {
	// Even an empty file takes time to open.
	size := int64(1024)
	if info, err := os.Stat(path); err == nil {
		size = max(size, min(info.Size(), limit))
	}
	return a.take(size)
}

// read reads a file that a client's entry names.
func (a *allowance) read(path string) (string, error) {
	if err := a.takeFile(path, MaxFileSize); err != nil {
		return "", err
	}
	return ReadText(path)
}
