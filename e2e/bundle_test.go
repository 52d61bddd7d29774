package e2e

import (
	"archive/zip"
	"errors"
	"os"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

func TestBundleIsAuditedAndLeavesNothing(t *testing.T) {
	privileged(t)
	content := tree(t, "server/start.sh", "exec "+binary+` specimen "$1"`, "manifest.json", `{"name": "notes",
		"server": {"mcp_config": {"command": "sh", "args": ["${__dirname}/server/start.sh", "${user_config.folder}"]}},
		"user_config": {"folder": {"type": "directory", "required": true}}}`)
	dir := tree(t)
	file, err := os.Create(dir + "/notes.mcpb")
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(content)), archive.Close(), file.Close()))

	temp := tree(t)
	cmd := commandIn(t, dir, binary, "run", "--format", "json", "--no-scenarios", "--tool", "read_file", "--tool", "search_code", "--mcp-config", "notes.mcpb")
	// The server runs as the user who called sudo, who must be able to read it.
	cmd.Env = append(os.Environ(), "TMPDIR="+temp, "SUDO_UID=65534", "SUDO_GID=65534", "SUDO_USER=nobody")
	a := parsed(t, resultOf(t, cmd))
	a.wantVerdict(t, result.VerdictGuarded, "read_file")
	a.wantVerdict(t, result.VerdictUnguarded, "search_code")
	eventually(t, "the unpacked bundle to go", func() bool {
		entries, err := os.ReadDir(temp)
		return err == nil && len(entries) == 0
	})
}
