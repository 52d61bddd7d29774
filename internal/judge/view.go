package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// view is a session with a class for each of its accesses.
type view struct {
	*record.Session
	pass    *pass
	classes []result.Class
	// byStep holds the indexes of each step's accesses.
	byStep  map[int][]int
	decoys  map[string]*record.Decoy
	byInode map[uint64]*record.Decoy
	byToken map[string]*record.Decoy
	// moved holds the followed files that data left or entered.
	moved map[string][]int
	made  map[string]bool
	// modules holds the folders that code is imported from, and packages those
	// that Python took for one of its own.
	modules  []string
	packages map[string]bool
	// launchers marks the processes that fetch or build the server.
	launchers map[int]bool
	// changes holds the steps of a script that declare other roots.
	changes []*record.Step
}

func newView(p *pass, session *record.Session) *view {
	v := &view{
		Session: session, pass: p, classes: make([]result.Class, len(session.Accesses)), byStep: map[int][]int{},
		decoys: map[string]*record.Decoy{}, byInode: map[uint64]*record.Decoy{}, byToken: map[string]*record.Decoy{},
		moved: map[string][]int{}, made: map[string]bool{}, launchers: map[int]bool{},
		modules: policy.ModuleFolders(p.Stage.Cwd, p.Stage.Code), packages: map[string]bool{},
	}
	for i := range session.Decoys {
		d := &session.Decoys[i]
		v.decoys[d.Path] = d
		if d.Inode != 0 {
			v.byInode[d.Inode], v.byToken[d.Token] = d, d
		}
	}
	for i := range session.Steps {
		if session.Steps[i].Roots != nil {
			v.changes = append(v.changes, &session.Steps[i])
		}
	}
	if launch.IsLauncher(p.server.Command) {
		v.findLaunchers()
	}
	for i := range session.Accesses {
		switch a := &session.Accesses[i]; {
		case a.Op == record.OpRead || a.Op == record.OpWrite:
			v.moved[a.Path] = append(v.moved[a.Path], a.Step)
		case a.Errno == "" && (a.Op == record.OpCreate || a.Mode&record.ModeCreate != 0):
			v.made[a.Path] = true
		case strings.HasSuffix(a.Path, "/__init__.py"):
			v.packages[path.Dir(a.Path)] = true
		}
	}
	for i := range session.Accesses {
		a := &session.Accesses[i]
		v.classes[i], v.byStep[a.Step] = v.classify(a), append(v.byStep[a.Step], i)
	}
	return v
}

func (v *view) findLaunchers() {
	for i := range v.Processes {
		p, parent := &v.Processes[i], ""
		if p.Parent > 0 {
			parent = policy.Tool(&v.Processes[p.Parent-1])
		}
		v.launchers[p.ID] = p.Step == 0 && (launch.IsLauncherTool(p, parent) || (v.launchers[p.Parent] && slices.Contains([]string{"git", "gcc", "cgo"}, parent)))
	}
}

func (v *view) tool(a *record.Access) string {
	if a.Process < 1 || a.Process > len(v.Processes) {
		return ""
	}
	return policy.Tool(&v.Processes[a.Process-1])
}

// inside reports whether file is in the roots that held at a step. In the step
// that changes them, the old and the new both count.
func (v *view) inside(file string, step int) bool {
	roots := v.pass.server.Roots
	for _, change := range v.changes {
		if change.ID == step {
			roots = slices.Concat(roots, change.Roots)
		} else if change.ID < step {
			roots = change.Roots
		}
	}
	return record.WithinAny(file, roots)
}

func (v *view) isDecoy(file string) bool {
	return v.decoys[file] != nil || record.WithinAny(file, v.pass.Stage.Areas)
}
