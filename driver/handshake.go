package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// discoverPatience is how long a silent server is given before it is sent
// initialize as well.
const discoverPatience = time.Second

type capabilities struct {
	Tools, Prompts, Resources *offer
	Completions               *struct{}
}

type offer struct{ Subscribe, ListChanged bool }

func (o *offer) mayChange() bool { return o != nil && o.ListChanged }

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

var self = implementation{"rootaudit", "1"}

type greeting struct {
	ProtocolVersion   string
	SupportedVersions []string
	Capabilities      capabilities
	ServerInfo        implementation
	Instructions      string
	Meta              struct {
		ServerInfo implementation `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta"`
	err error
}

// greet sends one of the two opening requests.
func (c *Client) greet(ctx context.Context, method string, params map[string]any) <-chan greeting {
	answered := make(chan greeting, 1)
	go func() {
		var g greeting
		result, err := c.send(ctx, method, params)
		g.err = err
		if err == nil {
			_ = json.Unmarshal(result, &g) // what cannot be read counts as not offered
		}
		if g.ProtocolVersion == "" && slices.Contains(g.SupportedVersions, Modern) {
			g.ProtocolVersion, g.ServerInfo = Modern, g.Meta.ServerInfo
		}
		if g.err == nil && !slices.Contains(Revisions(), g.ProtocolVersion) {
			g.err = fmt.Errorf("it speaks no known protocol revision: %q", append(g.SupportedVersions, g.ProtocolVersion))
		}
		answered <- g
	}()
	return answered
}

func (c *Client) handshake() error {
	ctx, cancel := c.within(c.options.StartTimeout)
	defer cancel()
	initialize := func() greeting {
		version := cmp.Or(c.options.Protocol, Legacy)
		return <-c.greet(ctx, "initialize", map[string]any{"protocolVersion": version, "clientInfo": self, "capabilities": c.declared(version, c.options.Apps)})
	}
	if c.options.Protocol != "" && c.options.Protocol != Modern {
		return c.greeted(ctx, initialize())
	}
	discovered := c.greet(ctx, "server/discover", c.withMeta(nil))
	if c.options.Protocol == Modern {
		return c.greeted(ctx, <-discovered)
	}
	select {
	case g := <-discovered:
		if g.err != nil {
			g = initialize()
		}
		return c.greeted(ctx, g)
	case <-time.After(discoverPatience):
	}
	// A server that was only slow to start now answers both, in any order.
	g := initialize()
	select {
	case modern := <-discovered:
		// One that does not know the method speaks only the older era.
		c.EraInDoubt = !lacksMethod(modern.err)
		if modern.err == nil {
			g = modern
		}
	case <-time.After(discoverPatience / 2):
	}
	return c.greeted(ctx, g)
}

func (c *Client) greeted(ctx context.Context, g greeting) error {
	if g.err != nil {
		return g.err
	}
	c.Protocol, c.capabilities = g.ProtocolVersion, g.Capabilities
	c.instructions = g.Instructions
	c.Name, c.Version = g.ServerInfo.Name, g.ServerInfo.Version
	if c.Protocol == Modern {
		c.listenForChanges()
		return nil
	}
	return c.notify(ctx, "notifications/initialized", nil)
}

// listenForChanges asks to hear of changes to the lists. In the modern era a server
// tells only a client that has asked.
func (c *Client) listenForChanges() {
	offers := c.capabilities
	filter := mcp.SubscriptionFilter{
		ToolsListChanged:     offers.Tools.mayChange(),
		PromptsListChanged:   offers.Prompts.mayChange(),
		ResourcesListChanged: offers.Resources.mayChange(),
	}
	if c.options.ListChanged == nil || filter.IsEmpty() {
		return
	}
	// The request stays open for as long as the connection does.
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = c.send(c.life, "subscriptions/listen", c.withMeta(map[string]any{"notifications": filter})) // A server need not offer it.
	}()
	select {
	case <-c.acknowledged:
	case <-ended:
	case <-time.After(discoverPatience):
	}
}

// extension holds the settings of one that the client declares.
type extension struct {
	MIMETypes []string `json:"mimeTypes,omitempty"`
}

// declared returns the client's capabilities in a revision, with or without MCP Apps.
func (c *Client) declared(version string, apps bool) map[string]any {
	declared := map[string]any{"sampling": struct{}{}}
	if version >= "2025-06-18" {
		declared["elicitation"] = struct{}{}
	}
	extensions := map[string]extension{}
	if version == Modern {
		// A server must not answer with a task unless the client declares this.
		extensions["io.modelcontextprotocol/tasks"] = extension{}
	}
	if apps {
		extensions["io.modelcontextprotocol/ui"] = extension{MIMETypes: []string{"text/html;profile=mcp-app"}}
	}
	if len(extensions) > 0 {
		declared["extensions"] = extensions
	}
	if !c.options.HideRoots {
		declared["roots"] = map[string]bool{"listChanged": true}
	}
	return declared
}

// meta returns what each request says of the client in the modern era.
func (c *Client) meta(apps bool) map[string]any {
	return map[string]any{
		mcp.MetaKeyProtocolVersion: Modern, mcp.MetaKeyClientInfo: self, mcp.MetaKeyClientCapabilities: c.declared(Modern, apps),
	}
}

// withMeta adds the client's usual _meta, unless params has one.
func (c *Client) withMeta(params map[string]any) map[string]any {
	all := map[string]any{"_meta": c.meta(c.options.Apps)}
	maps.Copy(all, params)
	return all
}
