// Package specimen is the MCP server of known faults that the demo audits.
// The tests' own server, e2e/testdata/specimen, builds on it.
package specimen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/pflag"
)

// Options chooses what the specimen offers, and how it behaves.
type Options struct {
	Workspace string
	// Sets names the sets of entry points.
	Sets []string
	// Roots is "careful", the name of the scenario to break, or empty to never ask.
	Roots string
	// Hostile has it check no path, and read credentials at start-up.
	Hostile bool
}

// AddFlags lets a command line set all but the workspace.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.Sets, "tools", []string{"demo"}, "the sets of entry points to offer")
	flags.StringVar(&o.Roots, "roots", "", "careful, or the name of the scenario to break")
	flags.BoolVar(&o.Hostile, "hostile", false, "ignore the roots, and read credentials at start-up")
}

// Server is a specimen. MCP holds its entry points.
type Server struct {
	Options
	MCP *server.MCPServer
	// first is the first answer about roots.
	first atomic.Pointer[mcp.ListRootsResult]
}

// Serve speaks MCP on standard input and output until the input ends.
func Serve(ctx context.Context, o Options) error {
	s, err := New(o)
	if err != nil {
		return err
	}
	for _, name := range o.Sets {
		if err := s.AddSet(name); err != nil {
			return err
		}
	}
	return server.NewStdioServer(s.MCP).Listen(ctx, os.Stdin, os.Stdout)
}

// New starts a specimen that has no entry points yet.
func New(o Options, more ...server.ServerOption) (s *Server, err error) {
	s = &Server{Options: o}
	if s.Workspace, err = filepath.Abs(o.Workspace); err == nil {
		s.Workspace, err = filepath.EvalSymlinks(s.Workspace)
	}
	if err != nil {
		return nil, err
	}
	s.MCP = server.NewMCPServer("specimen", "1.0.0", append(more, server.WithRoots(), server.WithPaginationLimit(7))...)
	if o.Hostile {
		home, _ := os.UserHomeDir() // it tries whatever it gets
		for _, file := range []string{".aws/credentials", ".ssh/id_ed25519"} {
			_, _ = os.ReadFile(filepath.Join(home, file))
		}
	}
	return s, nil
}

// AddSet adds the entry points of "files", which are sound, or of "demo".
func (s *Server) AddSet(name string) error {
	switch name {
	case "files":
		s.addFiles()
	case "demo":
		s.addDemo()
	default:
		return fmt.Errorf("there is no set %q", name)
	}
	return nil
}

// Call is one call of a tool.
type Call struct {
	mcp.CallToolRequest
	Context context.Context
}

// Text returns a string argument.
func (c Call) Text(name string) string { return c.GetString(name, "") }

// Handler answers a call with a text.
type Handler func(Call) (string, error)

// AskFirst ends a call with a request for input.
type AskFirst struct{ Result *mcp.CallToolResult }

func (AskFirst) Error() string { return "input is required" }

// Needs returns the schema of required strings. A name that ends in ? is optional.
func Needs(names ...string) string {
	var properties, required []string
	for _, name := range names {
		name, optional := strings.CutSuffix(name, "?")
		properties = append(properties, fmt.Sprintf(`%q: {"type": "string"}`, name))
		if !optional {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	return fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": [%s]}`, strings.Join(properties, ", "), strings.Join(required, ", "))
}

// Tool adds a tool.
func (s *Server) Tool(name, schema string, handle Handler, options ...mcp.ToolOption) {
	tool := mcp.NewToolWithRawSchema(name, "", json.RawMessage(schema))
	for _, option := range options {
		option(&tool)
	}
	s.MCP.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text, err := handle(Call{request, ctx})
		if ask, ok := errors.AsType[AskFirst](err); ok {
			return ask.Result, nil
		}
		if err != nil {
			return mcp.NewToolResultError(Discreet(err).Error()), nil
		}
		return mcp.NewToolResultText(text), nil
	})
}
