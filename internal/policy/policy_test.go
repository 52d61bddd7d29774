package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCodeIsOnlyWhatIsRun(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"server/package.json", "server/dist/index.js", "other/package.json", "other/data.ts", "node", "cat"} {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"--flag", "server/dist/index.js", "other/data.ts"}
	for _, c := range []struct {
		program, keepOut string
		want             []string
	}{
		{"node", "/none", []string{dir + "/node", dir + "/server"}},
		{"node", dir + "/server/notes", []string{dir + "/node", dir + "/server/dist", dir + "/server/package.json"}},
		{"cat", "/none", []string{dir + "/cat"}},
	} {
		if got := Code(dir+"/"+c.program, args, dir, []string{c.keepOut}); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestNoAmbientPathHoldsADecoy(t *testing.T) {
	for _, c := range Credentials {
		for _, program := range []string{"npm", "git", "go", "x"} {
			if c.Decoy != "" && Ambient("/home/me/"+c.Decoy, program, "/home/me", []string{"/home/me"}) {
				t.Errorf("%s reads %s as a matter of course", program, c.Decoy)
			}
		}
	}
}

func TestLauncher(t *testing.T) {
	for want, commands := range map[bool][][]string{
		true:  {{"/usr/bin/npx", "-y", "x"}, {"pnpm", "dlx", "x"}, {"bunx", "x"}, {"uvx", "x"}, {"go", "run", "."}},
		false: {{"go"}, {"pnpm", "start"}, {"node", "npx"}},
	} {
		for _, command := range commands {
			if Launcher(command) != want {
				t.Errorf("%q: want %t", command, want)
			}
		}
	}
}
