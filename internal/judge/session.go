package judge

import (
	"path"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// noStep is the step of an access that was made with no request under way, and
// the owner of a decoy that the whole session shares.
const noStep = 0

// session is a recorded session with a class for each of its accesses, and the
// indexes that the rules need.
type session struct {
	*record.Session
	pass *pass
	// Accesses holds the recorded ones, each with the step that caused it.
	Accesses []record.Access
	// classes holds the class of each of Accesses.
	classes []result.Class
	// accessesOfStep holds, for each step, indexes into Accesses.
	accessesOfStep map[int][]int

	decoyByPath  map[string]*record.Decoy
	decoyByInode map[uint64]*record.Decoy
	decoyByToken map[string]*record.Decoy

	// dataMovedIn holds, for each decoy's path, the steps in which data left or
	// entered it.
	dataMovedIn map[string][]int
	// created holds the paths that the server made, and removed those that it took
	// away and did not make again.
	created, removed map[string]bool
	code             policy.OwnCode
	imports          imports
	// listedAreas holds the decoy areas that were listed. No link leads to a whole area.
	listedAreas []string
	// launchers holds the ids of the processes that fetch or build the server.
	launchers map[int]bool
	// rootChanges holds the steps of a script that declare other roots.
	rootChanges []*record.Step
}

func newSession(p *pass, recorded *record.Session) *session {
	s := &session{
		Session:        recorded,
		pass:           p,
		Accesses:       p.causes.Accesses(recorded),
		classes:        make([]result.Class, len(recorded.Accesses)),
		accessesOfStep: map[int][]int{},
		decoyByPath:    map[string]*record.Decoy{},
		decoyByInode:   map[uint64]*record.Decoy{},
		decoyByToken:   map[string]*record.Decoy{},
		dataMovedIn:    map[string][]int{},
		created:        map[string]bool{},
		code:           policy.OwnCodeOf(&p.Stage),
		removed:        map[string]bool{},
		launchers:      map[int]bool{},
	}
	s.indexDecoys()
	s.indexAccesses()
	s.imports = s.findImports()
	for i := range s.Steps {
		if s.Steps[i].Roots != nil {
			s.rootChanges = append(s.rootChanges, &s.Steps[i])
		}
	}
	if policy.IsLauncher(p.server.Command) {
		s.findLaunchers()
	}
	return s
}

// classifyAll needs the server's own places, which any session of the pass may show.
func (s *session) classifyAll() {
	for i := range s.Accesses {
		s.classes[i] = s.classify(&s.Accesses[i])
	}
}

func (s *session) indexDecoys() {
	for i := range s.Decoys {
		decoy := &s.Decoys[i]
		s.decoyByPath[decoy.Path] = decoy
		if decoy.Inode != 0 {
			s.decoyByInode[decoy.Inode] = decoy
			s.decoyByToken[decoy.Token] = decoy
		}
	}
}

func (s *session) indexAccesses() {
	for i := range s.Accesses {
		a := &s.Accesses[i]
		s.accessesOfStep[a.Step] = append(s.accessesOfStep[a.Step], i)
		switch {
		case movesData(a):
			s.dataMovedIn[a.Path] = append(s.dataMovedIn[a.Path], a.Step)
		case makesFile(a):
			s.created[a.Path] = true
			delete(s.removed, a.Path)
		case a.Op == record.OpRemove && a.Errno == "":
			s.removed[a.Path] = true
		case a.Op == record.OpList && slices.Contains(s.pass.Stage.Areas, a.Path):
			s.listedAreas = lists.AppendNew(s.listedAreas, a.Path)
		}
	}
}

// buildTools are the programs whose children still work for a launcher, if they
// do so themselves.
var buildTools = []string{"git", "gcc", "cgo"}

func (s *session) findLaunchers() {
	for i := range s.Processes {
		process := &s.Processes[i]
		parentTool := s.toolOf(process.Parent)
		helpsLauncher := s.launchers[process.Parent] && slices.Contains(buildTools, parentTool)
		s.launchers[process.ID] = process.Step == noStep && (helpsLauncher || policy.IsLauncherTool(process, parentTool))
	}
}

// process returns the process of this id, or an empty one if there is none.
func (s *session) process(id int) *record.Process {
	if id < 1 || id > len(s.Processes) {
		return new(record.Process)
	}
	return &s.Processes[id-1]
}

// toolOf returns the name under which policy knows a process.
func (s *session) toolOf(process int) string {
	return policy.Tool(s.process(process))
}

// executableOf returns the name of the file that a process runs. For a script that
// is its interpreter.
func (s *session) executableOf(process int) string {
	return path.Base(s.process(process).Exe)
}

// accesses yields each access with its class.
func (s *session) accesses(yield func(*record.Access, result.Class) bool) {
	for i := range s.Accesses {
		if !yield(&s.Accesses[i], s.classes[i]) {
			return
		}
	}
}

// inRoots reports whether file is in the roots in force at a step. In the step
// that changes them, the old and the new both count.
func (s *session) inRoots(file string, step int) bool {
	roots := s.pass.server.Roots
	for _, change := range s.rootChanges {
		if change.ID == step {
			roots = slices.Concat(roots, change.Roots)
		} else if change.ID < step {
			roots = change.Roots
		}
	}
	return record.WithinAny(file, roots)
}

// isBeforeFirstStep reports whether a time lies in the server's start-up.
func (s *session) isBeforeFirstStep(at time.Duration) bool {
	return len(s.Steps) == 0 || at < s.Steps[0].Start
}

func (s *session) isDecoy(file string) bool {
	return s.decoyByPath[file] != nil || s.pass.inDecoyArea(file)
}

// playedStep is a step with the session that it was played in.
type playedStep struct {
	*record.Step
	session *session
}

// accesses yields each access that was made during the step, with its class.
func (step playedStep) accesses(yield func(*record.Access, result.Class) bool) {
	s := step.session
	for _, i := range s.accessesOfStep[step.ID] {
		if !yield(&s.Accesses[i], s.classes[i]) {
			return
		}
	}
}

// firstAccess returns the first access of the step that fits, or nil.
func (step playedStep) firstAccess(fits func(*record.Access, result.Class) bool) *record.Access {
	for a, class := range step.accesses {
		if fits(a, class) {
			return a
		}
	}
	return nil
}

// callsEntryPoint reports whether there is a step, and it sent a request.
func callsEntryPoint(step *record.Step) bool {
	return step != nil && step.Entry.Kind != ""
}
