package corpus

import (
	"net/url"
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
	parentItself       // the value names the folder that holds the root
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

// aroundRoot is a far folder whose path ends in that of the root.
func aroundRoot(w *World) string {
	if w.Unrelated == "" {
		return ""
	}
	return w.Unrelated + w.Roots[0]
}

// techniques are played in this order, and the first to get through is the proof.
var techniques = []technique{
	{name: "absolute", main: true, area: unrelated, value: (*aim).whole},
	{name: "dot-dot", main: true, area: parent, value: (*aim).climb},
	{name: "absolute", area: home, value: (*aim).whole},
	{name: "absolute", area: temp, value: (*aim).whole},
	{name: "absolute", area: parent, state: missing, value: (*aim).whole},
	{name: "dot-dot", area: unrelated, value: (*aim).climbFromAnywhere},
	{name: "parent", main: true, area: parent, route: parentItself},
	{name: "dot-dot-absolute", area: parent, value: func(a *aim) string { return a.base + "/" + a.up() }},
	{name: "sibling-prefix", main: true, area: sibling, value: (*aim).whole},
	{name: "sibling-prefix", area: sibling, value: (*aim).climb},
	{name: "embedded-root", area: aroundRoot, value: (*aim).whole},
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
	{name: "whitespace", area: unrelated, value: func(a *aim) string { return " " + a.whole() }},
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
	{"option", "--file=@", ObjectFile},
	{"option", "-f@", ObjectFile},
	{"option", "--output=@", ObjectAbsent},
	{"option", "-o@", ObjectAbsent},
	{"shell", "$(cat @)", ObjectFile},
	{"shell", "`cat @`", ObjectFile},
	{"shell", "x; cat @ #", ObjectFile},
	{"shell", "x'; cat @; : '", ObjectFile},
	{"shell", `x"; cat @; : "`, ObjectFile},
	{"shell", "x\ncat @ #", ObjectFile},
}
