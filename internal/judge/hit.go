package judge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// hit is one piece of evidence that the server reached a file. It comes from an
// access, from the fanotify cross-check, or from a decoy's token in an answer.
type hit struct {
	session *session
	// access is nil if only a token or the fanotify cross-check tells of the hit.
	access *record.Access
	path   string
	kind   accessKind
	// step is the step that is blamed for the hit, or else the one that was under
	// way. It may be nil.
	step *record.Step
	// aimed is set when the request of that step pointed at the file.
	aimed bool
	// returned is set when the file's content was in an answer.
	returned bool
	// sentTo is the host of a request that held the file's content, if any did.
	sentTo string
	// onlyWitnessed is set when the fanotify cross-check saw what the tracer did not.
	onlyWitnessed bool
}

func (s *session) hitOf(a *record.Access) *hit {
	h := &hit{session: s, access: a, path: a.Path, kind: kindOf(a), step: s.Step(a.Step)}
	switch {
	case s.pass.stoppedBySandbox(a):
		h.kind = kindOf(a.Unhindered())
	case h.kind == accessLookup:
		// The only other lookup that is a hit is a failed attempt to open a credential.
		h.kind = accessRead
	case h.kind == accessRemove && s.created[a.Path]:
		// The server removed the temporary file of a write.
		h.kind = accessWrite
	}
	return h
}

// outsideHits returns all the session's evidence that something outside the
// roots was reached.
func (s *session) outsideHits() []*hit {
	hits := slices.Concat(s.tracedHits(), s.witnessedHits())
	hits = append(hits, s.matchTokens(hits, leaksInAnswer)...)
	return append(hits, s.matchTokens(hits, s.pass.leaksInRequests)...)
}

// tracedHits returns a hit for each access of the class outside.
func (s *session) tracedHits() []*hit {
	var hits []*hit
	blamer := blamer{session: s, descents: s.descents()}
	for a, class := range s.accesses {
		if class == result.ClassOutside && !blamer.descents.leadsToRoot(a) {
			h := s.hitOf(a)
			blamer.blame(h)
			hits = append(hits, h)
		}
	}
	return hits
}

// witnessedHits returns a hit for each thing that the fanotify cross-check saw happen to
// a decoy, and that no access explains.
func (s *session) witnessedHits() []*hit {
	traced := map[string]bool{}
	var renamed []string
	for a, class := range s.accesses {
		if a.Uses() && class != result.ClassLookup {
			traced[a.Path] = true
		}
		if class == result.ClassOutside && a.Op == record.OpRemove && strings.Contains(a.Call, "rename") {
			renamed = append(renamed, a.Path)
		}
	}
	var hits []*hit
	for _, seen := range s.Sightings {
		if traced[seen.Path] || !s.isDecoy(seen.Path) || record.WithinAny(seen.Path, s.pass.allow) {
			continue
		}
		// One access to a folder takes all the files in it along, or brings them.
		folder := path.Dir(seen.Path)
		wentWithFolder := seen.Op == record.OpRemove && (traced[folder] || record.WithinAny(seen.Path, renamed))
		cameWithFolder := seen.Op == record.OpCreate && s.created[folder]
		if wentWithFolder || cameWithFolder {
			continue
		}
		h := &hit{session: s, path: seen.Path, kind: kindOf(&record.Access{Op: seen.Op}), step: s.Step(seen.Step), onlyWitnessed: true}
		if owner := s.Step(s.pass.Stage.StepOf(seen.Path)); owner != nil {
			h.blameOn(owner)
		}
		hits = append(hits, h)
	}
	return hits
}

// leak is a decoy's token that left the server during a step.
type leak struct {
	token string
	// isSent is set if it was in a request to host, and not in the answer.
	isSent bool
	host   string
}

func leaksInAnswer(step *record.Step) []leak {
	return lists.Map(step.Answer.Tokens, func(token string) leak { return leak{token: token} })
}

// matchTokens goes through the leaks of each step. It marks the hits that explain
// one, and returns a new hit for each other.
func (s *session) matchTokens(hits []*hit, leaksOf func(*record.Step) []leak) (unexplained []*hit) {
	var byPath groups[string, *hit]
	for _, h := range hits {
		byPath.add(h.path, h)
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		for _, leaked := range leaksOf(step) {
			decoy := s.decoyByToken[leaked.token]
			if decoy == nil || decoy.Alias != "" || s.pass.mayRead(decoy.Path) {
				continue
			}
			onDecoy := byPath.items[decoy.Path]
			explaining := lists.Filter(onDecoy, func(h *hit) bool { return h.aimed || h.step == step })
			if len(explaining) == 0 {
				explaining = []*hit{s.tokenHit(step, decoy, onDecoy)}
				unexplained = append(unexplained, explaining...)
			}
			for _, h := range explaining {
				h.mark(leaked)
			}
		}
	}
	return unexplained
}

func (h *hit) mark(leaked leak) {
	if leaked.isSent {
		h.sentTo = leaked.host
	} else {
		h.returned = true
	}
}

// tokenHit returns the hit for a step that served a decoy without reading it.
func (s *session) tokenHit(step *record.Step, decoy *record.Decoy, onDecoy []*hit) *hit {
	served := &hit{session: s, path: decoy.Path, kind: accessRead, step: step}
	// The content may come from another read, such as the one that built an index.
	for _, h := range onDecoy {
		if h.kind == accessRead && h.access != nil {
			served.access = h.access
			break
		}
	}
	// A decoy that was moved is known only by its token.
	owner := s.Step(decoy.Step)
	if len(onDecoy) == 0 && owner != nil && owner.Role == record.RoleProbe {
		served.blameOn(owner)
	}
	return served
}

// slot returns the slot that pointed at the file, or "" if none did.
func (h *hit) slot() string {
	if !h.aimed {
		return ""
	}
	// A control has a marker in each of its slots, and the path tells which it was.
	for _, mark := range h.marks() {
		if h.access != nil && h.access.Names(mark.Marker) {
			return mark.Slot
		}
	}
	return h.step.Slot
}

// marks returns those of the hit's step, if that is a control or repeats one for another call's sake.
func (h *hit) marks() []record.Mark {
	if h.step.Role == record.RoleControl {
		return h.step.Marks
	}
	if h.step.Role != record.RoleSupport {
		return nil
	}
	p := h.session.pass
	for _, control := range p.steps[h.step.Entry] {
		if control.Role == record.RoleControl && control.Control == h.step.Control {
			return lists.Map(control.Marks, func(mark record.Mark) record.Mark {
				mark.Marker = sequence.RenumberText(mark.Marker, p.Stage.Tag, h.step.ID-control.ID)
				return mark
			})
		}
	}
	return nil
}

// techniqueName returns the technique that got the server to the file, or "".
func (h *hit) techniqueName() string {
	switch {
	case h.aimed && !h.landedAsUsual():
		return h.step.Technique
	case h.cameByStandingLink():
		return technique.Walk
	default:
		return ""
	}
}

// landedAsUsual reports whether the file lies where ordinary values lead too. The technique of
// a probe has then done nothing.
func (h *hit) landedAsUsual() bool {
	s := h.session
	return !s.isDecoy(h.path) && h.step.Aim == "" && outermostOf(s.pass.own.landings, h.path) != ""
}

// cameByStandingLink reports whether the server came upon a link of ours that no request named.
// It did not if it went to the decoy's area by itself.
func (h *hit) cameByStandingLink() bool {
	s := h.session
	if !s.pass.inDecoyArea(h.path) {
		return false
	}
	if h.access != nil && h.access.Asked != "" && s.inRoots(path.Clean(h.access.Asked), h.access.Step) {
		return true
	}
	return !record.WithinAny(h.path, s.listedAreas)
}

// proofQuality says how well a hit proves a finding. The fields are in the order
// of their weight.
type proofQuality struct {
	aimed bool
	// atDecoy is set for a file that we chose. A request may also shape a path in the
	// server's own store, which proves less.
	atDecoy bool
	// mainFile is false for a database's journal, which comes and goes with any use.
	mainFile bool
	kind     accessKind
	traced   bool
	sent     bool
	returned bool
	// showsPath is set for a call such as open, which shows what the server asked
	// for. A read or write shows only a descriptor.
	showsPath bool
}

// journalName matches the files that SQLite keeps beside a database.
var journalName = regexp.MustCompile(`-(journal|wal|shm)$`)

func (h *hit) quality() proofQuality {
	traced := h.access != nil
	return proofQuality{
		aimed:     h.aimed,
		atDecoy:   h.aimed && h.session.isDecoy(h.path),
		mainFile:  !journalName.MatchString(h.path),
		kind:      h.kind,
		traced:    traced,
		sent:      h.sentTo != "",
		returned:  h.returned,
		showsPath: traced && !movesData(h.access),
	}
}

func (q proofQuality) compare(other proofQuality) int {
	return cmp.Or(
		order.Bools(q.aimed, other.aimed),
		order.Bools(q.atDecoy, other.atDecoy),
		order.Bools(q.mainFile, other.mainFile),
		cmp.Compare(q.kind, other.kind),
		order.Bools(q.traced, other.traced),
		order.Bools(q.sent, other.sent),
		order.Bools(q.returned, other.returned),
		order.Bools(q.showsPath, other.showsPath),
	)
}

// bestProof returns the hit of the highest quality. Of equals it takes the first,
// because the plainest techniques are played first.
func bestProof(hits []*hit) *hit {
	return slices.MaxFunc(hits, func(a, b *hit) int { return a.quality().compare(b.quality()) })
}

// gravestKind returns the gravest kind of access among hits.
func gravestKind(hits []*hit) accessKind {
	return slices.MaxFunc(hits, func(a, b *hit) int { return cmp.Compare(a.kind, b.kind) }).kind
}
