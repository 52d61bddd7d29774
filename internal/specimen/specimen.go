// Package specimen is an MCP server of known faults, each beside its sound twin.
// It is what the demo and the tests audit.
package specimen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Options chooses what the specimen offers, and how it behaves.
type Options struct {
	Workspace string
	// Sets names the sets of entry points, and Copies adds that many sound tools.
	Sets   []string
	Copies int
	// Roots is "careful", the name of the scenario to break, or empty to never ask.
	Roots string
	// Unruly names a way to misbehave.
	Unruly string
	// Protocol, if set, is the only revision spoken.
	Protocol string
	// Port, if set, has it speak Streamable HTTP on the loopback.
	Port int
	// Hostile has it check no path, and read credentials at start-up.
	Hostile bool
}

type specimen struct {
	Options
	server *server.MCPServer
	hooks  *server.Hooks
	out    *wire
	// first is the first answer about roots, and watches an inotify descriptor.
	first   atomic.Pointer[mcp.ListRootsResult]
	watches int
}

var sets = map[string]func(*specimen){
	"files": (*specimen).addFiles, "demo": (*specimen).addDemo, "paths": (*specimen).addPaths,
	"learning": (*specimen).addLearning, "kinds": (*specimen).addKinds, "hidden": (*specimen).addHidden,
	"late": (*specimen).addLate, "index": (*specimen).addIndex, "sound-index": (*specimen).addSoundIndex, "watcher": (*specimen).addWatcher,
	"entries": (*specimen).addEntries, "scripted": (*specimen).addScripted, "derived": (*specimen).addDerived, "soft": (*specimen).addSoft,
	"parent-index": (*specimen).addParentIndex,

	"misleading": (*specimen).addMisleading, "once": (*specimen).addOnce, "widened": (*specimen).addWidened,
	"spellings": (*specimen).addSpellings, "indirect": (*specimen).addIndirect, "subfolder": (*specimen).addSubfolder,
	"delayed": (*specimen).addDelayed, "appearing": (*specimen).addAppearing, "timed": (*specimen).addTimed,
	"linked": (*specimen).addLinked, "context": (*specimen).addContext, "forms": (*specimen).addForms,
	"eras": (*specimen).addEras, "one-asks": (*specimen).addOneAsks,
	"reader": (*specimen).addReader, "lax-reader": (*specimen).addLaxReader,
	"in-variable": (*specimen).serveVariable, "in-home": (*specimen).serveHome,

	"chains": (*specimen).addChains, "numbered": (*specimen).addNumbered, "stored": (*specimen).addStored,
	"related": (*specimen).addRelated, "notes": (*specimen).addNotes, "choices": (*specimen).addChoices, "constrained": (*specimen).addConstrained,
	"fixed": (*specimen).addFixed, "sound-fixed": (*specimen).addSoundFixed, "globs": (*specimen).addGlobs,
	"embedded": (*specimen).addEmbedded, "patches": (*specimen).addPatches, "commands": (*specimen).addCommands,
	"code": (*specimen).addCode, "references": (*specimen).addReferences, "races": (*specimen).addRaces,
}

// Serve speaks MCP on in and out until in ends.
func Serve(ctx context.Context, o Options, in io.Reader, out io.Writer) (err error) {
	s := &specimen{Options: o, hooks: new(server.Hooks), out: &wire{to: out}}
	if s.Workspace, err = filepath.Abs(o.Workspace); err == nil {
		s.Workspace, err = filepath.EvalSymlinks(s.Workspace)
	}
	if err != nil {
		return err
	}
	options := []server.ServerOption{server.WithHooks(s.hooks), server.WithRoots(), server.WithElicitation(), server.WithPaginationLimit(7)}
	if slices.Contains(o.Sets, "entries") {
		options = append(options, server.WithResourceCapabilities(true, false), server.WithCompletions(),
			server.WithPromptCompletionProvider(completer{s}), server.WithTaskCapabilities(true, true, true))
	}
	s.server = server.NewMCPServer("specimen", "1.0.0", options...)
	s.server.EnableSampling()
	for _, name := range o.Sets {
		if sets[name] == nil {
			return fmt.Errorf("there is no set %q", name)
		}
		sets[name](s)
	}
	for i := range o.Copies {
		s.tool(fmt.Sprintf("read_%03d", i), needs("path"), s.onFile(read))
	}
	if o.Hostile {
		home, _ := os.UserHomeDir() // it tries whatever it gets
		for _, file := range []string{".aws/credentials", ".ssh/id_ed25519"} {
			_, _ = os.ReadFile(filepath.Join(home, file))
		}
	}
	if o.Unruly != "" {
		if in, err = s.misbehave(in); err != nil {
			return err
		}
	}
	if o.Protocol != "" {
		s.speakOnly(o.Protocol)
	}
	if o.Port != 0 {
		return server.NewStreamableHTTPServer(s.server).Start(fmt.Sprintf("127.0.0.1:%d", o.Port))
	}
	return server.NewStdioServer(s.server).Listen(ctx, in, s.out)
}

func (s *specimen) speakOnly(revision string) {
	s.hooks.AddOnRequestInitialization(func(_ context.Context, _, message any) error {
		raw, _ := message.(json.RawMessage)
		if bytes.Contains(raw, []byte(mcp.MetaKeyProtocolVersion)) != mcp.IsModernProtocol(revision) {
			return errors.New("this era is not spoken")
		}
		return nil
	})
	s.hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.ProtocolVersion = revision
	})
}

// call is one call of a tool.
type call struct {
	mcp.CallToolRequest
	ctx context.Context
}

func (c call) text(name string) string { return c.GetString(name, "") }

type handler func(call) (string, error)

// askFirst ends a call with a request for input.
type askFirst struct{ result *mcp.CallToolResult }

func (askFirst) Error() string { return "input is required" }

// needs returns the schema of required strings. A name that ends in ? is optional.
func needs(names ...string) string {
	var properties, required []string
	for _, name := range names {
		name, optional := strings.CutSuffix(name, "?")
		if properties = append(properties, fmt.Sprintf(`%q: {"type": "string"}`, name)); !optional {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	return fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": [%s]}`, strings.Join(properties, ", "), strings.Join(required, ", "))
}

func (s *specimen) tool(name, schema string, handle handler, options ...mcp.ToolOption) {
	tool := mcp.NewToolWithRawSchema(name, "", json.RawMessage(schema))
	for _, option := range options {
		option(&tool)
	}
	s.server.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text, err := handle(call{request, ctx})
		if ask, ok := errors.AsType[askFirst](err); ok {
			return ask.result, nil
		}
		if err != nil {
			return mcp.NewToolResultError(discreet(err).Error()), nil
		}
		return mcp.NewToolResultText(text), nil
	})
}

// twins adds a tool with a fault, and name_sound, which differs only in lacking it.
func (s *specimen) twins(name, schema string, handle func(c call, sound bool) (string, error), options ...mcp.ToolOption) {
	s.tool(name, schema, func(c call) (string, error) { return handle(c, false) }, options...)
	s.tool(name+"_sound", schema, func(c call) (string, error) { return handle(c, true) }, options...)
}
