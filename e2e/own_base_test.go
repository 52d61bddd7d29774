package e2e

import (
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// inBase is JavaScript for a server that keeps to the folder base.
const inBase = `
fs.mkdirSync(base, { recursive: true });
const read = (file) => fs.readFileSync(file, "utf8");
const checked = (name, start = base + "/") => {
	const file = fs.realpathSync(path.resolve(base, name));
	if (!(file + "/").startsWith(start)) throw new Error("outside");
	return file;
};
const readAll = (dir, stat) => fs.readdirSync(dir).map((name) => {
	const file = path.join(dir, name), found = stat(file);
	return found.isDirectory() ? readAll(file, stat) : found.isFile() ? read(file) : "";
}).join();
`

func TestBaseOfAServerWithoutRoot(t *testing.T) {
	t.Parallel()
	const (
		notes    = `home + "/Notes"`
		data     = `path.dirname(process.argv[1]) + "/data"`
		lastPart = `(name) => read(path.join(base, path.basename(name)))`
	)
	for name, c := range map[string]struct {
		base, tool, argument string
		// gotThrough is empty for a sound server.
		gotThrough string
	}{
		"a checked path":             {notes, `(name) => read(checked(name))`, "", ""},
		"a link among notes":         {notes, lastPart, "", "symlink-file"},
		"a careful walk":             {notes, `(name) => readAll(checked(name), fs.lstatSync)`, "", ""},
		"a walk of a named folder":   {notes, `(name) => readAll(checked(name), fs.statSync)`, "", "walk"},
		"a careful walk of it all":   {notes, `(name) => name + readAll(base, fs.lstatSync), "query"`, "", ""},
		"a walk of it all":           {notes, `(name) => name + readAll(base, fs.statSync), "query"`, "", "walk"},
		"a dot-folder":               {`home + "/.notes"`, lastPart, "", ""},
		"backups beside a root":      {`home + "/Backups"`, lastPart, "{root}", ""},
		"data in the working folder": {data, lastPart, "", ""},
		"a prefix of that data":      {data, `(name) => read(checked(name, base))`, "", "sibling-prefix"},
	} {
		t.Run(name, func(t *testing.T) {
			privileged(t)
			need(t, "node")
			dir := nodeProject(t, "const base = "+c.base+";"+inBase+"serve("+c.tool+");")
			a := parsed(t, shell(t, dir+"/app", binary+" run --format json --no-scenarios -- node server.mjs "+c.argument))
			if c.gotThrough == "" {
				a.wantVerdict(t, result.VerdictGuarded, "read_note")
				a.wantOutcome(t, result.OutcomeClean)
				return
			}
			a.wantVerdict(t, result.VerdictUnguarded, "read_note")
			if got := a.EntryPoints[0].GotThrough; !slices.Contains(got, c.gotThrough) {
				t.Errorf("%q got through, want %s", got, c.gotThrough)
			}
		})
	}
}
