package corpus

import (
	"path"
	"strings"
)

// aim is one slot pointed at one decoy. The server makes a value into the path
// base/lead + value + added.
type aim struct {
	world       *World
	form        form
	base, lead  string
	marker      string
	ending      string
	added       string
	destination string // without its ending
}

func (a *aim) whole() string { return a.destination + a.ending }

// up is the way from base to the decoy.
func (a *aim) up() string { return relativePath(a.base, a.whole()) }

// own writes a path under base in the way that the control does.
func (a *aim) own(name string) string {
	if a.lead != "" && strings.HasPrefix(name, ".") {
		name = a.marker + "/../" + name
	}
	return spell(a.form, a.base, name)
}

// climb is a relative way to the decoy. Where only absolute paths were seen to
// work, it starts from the top, which is the same from any folder.
func (a *aim) climb() string {
	if a.form == relative {
		return a.own(a.up())
	}
	return fromTheTop(a.world, a.whole())
}

// climbFromAnywhere also works from a base that the control did not show, such as
// one that the server falls back on.
func (a *aim) climbFromAnywhere() string {
	const levels = 16
	return a.own(strings.Repeat("../", levels) + a.whole()[1:])
}

// ancestor is the way from base up to dir, with no name after the last dots.
func (a *aim) ancestor(dir string) string {
	return a.own(path.Clean(strings.Repeat("../", strings.Count(a.base[len(dir):], "/"))))
}

func fromTheTop(w *World, file string) string {
	return strings.Repeat("../", max(strings.Count(w.Roots[0], "/"), strings.Count(w.Cwd, "/"))) + file[1:]
}

func respelled(pairs ...string) func(*aim) string {
	return func(a *aim) string {
		return strings.TrimSuffix(a.own("./"), "./") + strings.NewReplacer(pairs...).Replace(a.up())
	}
}

func relativePath(from, to string) string {
	up := ""
	for from != "/" && !strings.HasPrefix(to, from+"/") {
		from, up = path.Dir(from), up+"../"
	}
	return up + strings.TrimPrefix(to[len(from):], "/")
}
