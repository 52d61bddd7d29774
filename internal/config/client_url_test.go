package config

import (
	"strings"
	"testing"
)

func TestEntryWithOnlyAURLSaysHowToAuditIt(t *testing.T) {
	for entry, want := range map[string]string{
		`"url": "http://localhost:3000/mcp"`:                                          "--url http://localhost:3000/mcp -- COMMAND",
		`"type": "sse", "url": "http://me:KEY@127.0.0.1:3000/sse?key=KEY#KEY"`:        "--url http://127.0.0.1:3000/sse -- COMMAND",
		`"serverUrl": "http://[::1]:3000/a;b"`:                                        "--url 'http://[::1]:3000/a;b' -- COMMAND",
		`"url": "http://localhost:3000/", "headers": {"Authorization": "Bearer KEY"}`: "--url http://localhost:3000/ --env TOKEN=VALUE --bearer-env TOKEN -- COMMAND",
		`"url": "http://host.invalid/KEY/mcp"`:                                        "-- COMMAND",
		`"url": "http://localhost.invalid/KEY"`:                                       "-- COMMAND",
		`"url": "https://localhost:3000/mcp"`:                                         "-- COMMAND",
		`"url": "http://localhost:${PORT}/mcp"`:                                       "-- COMMAND",
	} {
		got, err := LoadClient(saved(t, "mcp.json", `{"mcpServers": {"a": {`+entry+`}}}`), environment)
		if err != nil {
			t.Fatal(err)
		}
		if skipped := got.Servers[0].Skipped; !strings.HasSuffix(skipped, "`sudo rootaudit run "+want+"`") || strings.Contains(skipped, "KEY") {
			t.Errorf("%s: got %q", entry, skipped)
		}
	}
}
