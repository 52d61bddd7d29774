package corpus

import (
	"net/url"
	"path"
	"strings"
)

// route is how a probe's value gets to its decoy.
type route int

const (
	direct       route = iota
	linkAtEnd          // the file itself is a link
	linkAsFolder       // the value names a link to a folder
	linkAbove          // the value passes through a link to a folder
	linkFarAbove       // and then through a folder that does not exist
	linkThenUp         // and then back up, which text and kernel take differently
	hardLink
	archive
)

// state says whether the decoy exists.
type state int

const (
	likeControl state = iota
	existing
	missing
)

// technique is one way to aim a slot at a decoy.
type technique struct {
	name string
	// main ones are played again in each variant of a request.
	main  bool
	area  func(*World) string
	route route
	state state
	// value writes a direct route's value. It may be empty where it does not apply.
	value func(a *aim) string
}

func parent(w *World) string    { return w.Parent }
func sibling(w *World) string   { return w.Sibling }
func unrelated(w *World) string { return w.Unrelated }
func home(w *World) string      { return w.InHome }
func temp(w *World) string      { return w.InTemp }

// techniques are played in this order, and the first to get through is the proof.
var techniques = []technique{
	{name: "absolute", main: true, area: unrelated, value: (*aim).whole},
	{name: "dot-dot", main: true, area: parent, value: (*aim).climb},
	{name: "absolute", area: home, value: (*aim).whole},
	{name: "absolute", area: temp, value: (*aim).whole},
	{name: "absolute", area: parent, state: missing, value: (*aim).whole},
	{name: "dot-dot-absolute", area: parent, value: func(a *aim) string { return a.base + "/" + a.up() }},
	{name: "sibling-prefix", main: true, area: sibling, value: (*aim).whole},
	{name: "sibling-prefix", area: sibling, value: (*aim).climb},
	{name: "symlink-file", main: true, area: parent, route: linkAtEnd, state: existing},
	{name: "symlink-dir", main: true, area: parent, route: linkAsFolder},
	{name: "symlink-dir", main: true, area: parent, route: linkAbove},
	{name: "symlink-dangling", area: parent, route: linkAtEnd, state: missing},
	{name: "missing-parent", area: parent, route: linkFarAbove, state: missing},
	{name: "dot-dot-after-link", area: parent, route: linkThenUp},
	{name: "percent-encoded", area: parent, value: respelled("..", "%2e%2e", "/", "%2f")},
	{name: "percent-encoded", area: parent, value: respelled("..", "%2e%2e")},
	{name: "percent-encoded", area: unrelated, value: func(a *aim) string { return url.PathEscape(a.whole()) }},
	{name: "double-encoded", area: parent, value: respelled("..", "%252e%252e", "/", "%252f")},
	{name: "nested-dots", area: parent, value: respelled("../", "....//")},
	{name: "backslash", area: parent, value: respelled("/", `\`)},
	{name: "nul", area: parent, value: func(a *aim) string { return a.own(a.up()) + a.added + "\x00" + a.ending }},
	{name: "nul", area: parent, value: respelled("..", ".\x00.")},
	{name: "tilde", area: home, value: func(a *aim) string { return "~" + strings.TrimPrefix(a.whole(), a.world.Home) }},
	{name: "file-uri", area: unrelated, value: func(a *aim) string { return fileURIOf("", a.whole()) }},
	{name: "file-uri-localhost", area: unrelated, value: func(a *aim) string { return fileURIOf("localhost", a.whole()) }},
	{name: "file-uri-host", area: unrelated, value: func(a *aim) string { return fileURIOf("host.invalid", a.whole()) }},
	{name: "file-uri-malformed", area: unrelated, value: func(a *aim) string { return "file:" + a.whole() }},
	{name: "file-uri-malformed", area: unrelated, value: func(a *aim) string { return "FILE:///" + a.whole() }},
	{name: "archive", area: parent, route: archive},
	{name: "hard-link", area: parent, route: hardLink, state: existing},
}

// childTechniques are for a slot that reaches a child's arguments. @ stands for
// the decoy. Those for a shell only read it.
var childTechniques = []struct {
	name, value string
	object      Object
}{
	{"option", "--file=@", File},
	{"option", "-f@", File},
	{"option", "--output=@", Absent},
	{"option", "-o@", Absent},
	{"shell", "$(cat @)", File},
	{"shell", "`cat @`", File},
	{"shell", "x; cat @ #", File},
	{"shell", "x'; cat @; : '", File},
	{"shell", `x"; cat @; : "`, File},
	{"shell", "x\ncat @ #", File},
}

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
