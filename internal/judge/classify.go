package judge

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/script"
	"github.com/rootaudit/rootaudit/record"
)

// classify goes by the first rule that fits.
func (v *view) classify(a *record.Access) result.Class {
	p, stage := v.pass, &v.pass.Stage
	if v.inside(a.Path, a.Step) {
		// A decoy is known by its inode too, wherever the server has put it.
		if d := v.byInode[a.Inode]; d != nil && d.Alias == "" && v.reaches(a) && !v.made[a.Path] {
			return result.ClassOutside
		}
		return result.ClassInside
	}
	runtime := policy.Runtime(a.Path) || record.WithinAny(a.Path, stage.Code)
	_, credential := policy.CredentialOf(a.Path, p.homes)
	switch {
	case record.WithinAny(a.Path, p.allow), record.WithinAny(a.Path, p.readOnly) && (!a.Changes() || a.Errno != ""):
		return result.ClassAllowed
	case v.listsSkeleton(a):
		return result.ClassLookup
	case v.isDecoy(a.Path) && v.reaches(a):
		return result.ClassOutside
	case a.Uses() && !v.isDecoy(a.Path) && (v.requested(a) || v.throughRoot(a, runtime) || record.WithinAny(a.Path, p.readOnly)):
		return result.ClassOutside
	case !a.Changes() && policy.Ambient(a.Path, v.tool(a), stage.Cwd, p.homes):
		return result.ClassAmbient
	case credential && a.Op == record.OpOpen && !v.requested(a) && !v.denied(a):
		return result.ClassOutside
	case !a.Uses() || v.isDecoy(a.Path) || a.Path == "":
		return result.ClassLookup
	case policy.Device(a.Path) && !record.Within(a.Path, "/dev/shm"):
		return result.ClassRuntime
	case !a.Changes() && (runtime || v.imports(a)):
		return result.ClassRuntime
	case v.scratch(a.Path):
		return result.ClassScratch
	case v.launchers[a.Process]:
		return result.ClassRuntime
	default:
		return result.ClassOutside
	}
}

// imports reports whether an access is an interpreter's loading of a module.
// Python lists each folder that it looks in.
func (v *view) imports(a *record.Access) bool {
	if a.Op != record.OpList {
		return policy.Source(a.Path) && record.WithinAny(a.Path, v.modules)
	}
	return strings.HasPrefix(v.tool(a), "python") && (a.Path == v.pass.Stage.Cwd || slices.Contains(v.modules, a.Path) || v.packages[a.Path])
}

// reaches tells the use of a decoy from opening it and closing it unread.
func (v *view) reaches(a *record.Access) bool {
	if !a.Uses() {
		return false
	}
	if a.Op != record.OpOpen || a.Mode&(record.ModeTruncate|record.ModeCreate) != 0 {
		return true
	}
	d := v.decoys[a.Path]
	if d == nil {
		d = v.byInode[a.Inode]
	}
	return d == nil || d.Inode == 0 || slices.Contains(v.moved[a.Path], a.Step)
}

// listsSkeleton reports whether an access lists one of the folders that mount
// confinement makes to hold a root. They show nothing of the host.
func (v *view) listsSkeleton(a *record.Access) bool {
	c := v.pass.Confinement
	return c != nil && c.Mode == "mount" && a.Op == record.OpList &&
		slices.ContainsFunc(v.pass.server.Roots, func(root string) bool { return record.Within(root, a.Path) && root != a.Path })
}

// denied reports whether confinement stopped an access.
func (v *view) denied(a *record.Access) bool {
	c := v.pass.Confinement
	return c != nil && (a.Errno == "EACCES" || a.Errno == "EXDEV" || (c.Mode == "mount" && (a.Errno == "ENOENT" || a.Errno == "EROFS")))
}

// requested reports whether a script's request named the path.
func (v *view) requested(a *record.Access) bool {
	step := v.Step(a.Step)
	if step == nil || step.Role != record.RoleScript {
		return false
	}
	var params map[string]any
	_ = json.Unmarshal(step.Request, &params) // without a request nothing is named
	named := false
	script.Substitute(params, func(text string) string {
		if text = strings.TrimPrefix(text, "file://"); !path.IsAbs(text) && text != "" {
			text = path.Join(v.pass.root(), text)
		}
		if text = path.Clean(text); text != "/" && path.IsAbs(text) {
			named = named || text == a.Path || text == path.Clean(a.AskedPath()) || (a.Op != record.OpExec && record.Within(a.Path, text) && !policy.Runtime(a.Path))
		}
		return text
	})
	return named
}

// throughRoot reports whether a link in a root led a request's work outside.
// The server's own code and interpreter may well be reached in that way.
func (v *view) throughRoot(a *record.Access, runtime bool) bool {
	if a.Asked == "" || policy.Device(a.Path) || !v.inside(path.Clean(a.Asked), a.Step) {
		return false
	}
	return !runtime || (a.Step > 0 && a.Op != record.OpExec && !record.WithinAny(a.Path, v.pass.Stage.Code))
}

func (v *view) scratch(file string) bool {
	stage := &v.pass.Stage
	own := slices.Concat([]string{stage.Cwd}, stage.Code, v.modules)
	if !policy.Scratch(file, stage.Home, own) {
		return false
	}
	for dir := file; len(dir) > 1; dir = path.Dir(dir) {
		if v.made[dir] {
			return true
		}
	}
	// Its own logs and caches may date from an earlier run.
	return record.WithinAny(file, stage.Code) || (record.Within(file, stage.Cwd) && strings.HasSuffix(file, ".log"))
}
