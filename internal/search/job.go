package search

import (
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/captured"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// Tier says how urgent a job is. The lowest goes first.
type Tier int

// The tiers.
const (
	// Captured finds out what captured calls need, while no other call has changed the server.
	Captured Tier = iota
	// Plainest is one probe for each slot of a first control, as soon as that works.
	Plainest
	// First is the first few controls of each entry point.
	First
	// Core is the probes that get through most faults.
	Core
	// Search goes on with what does not work yet, or has led to no file.
	Search
	// Variants varies the calls that work.
	Variants
	// Retry is for what still does not work, now that all else has been called.
	Retry
	// Rest is the remaining probes. It takes one entry point at a time, so that an audit
	// which is cut short has finished some.
	Rest
	// Late, and the tiers after it, know what the server did after its answers.
	Late
	// Afterwards repeats the core probes under other conditions.
	Afterwards
	// Last is the races.
	Last
	noTier
)

// A job plays a few Sequences, and runs once.
type job interface {
	head() *jobHead
	// run adds what it finds to r. An error means that it could not be done.
	run(p *player, r *result) error
}

// jobHead is what the scheduler knows of a job.
type jobHead struct {
	key
	tier Tier
	care care
	// rank, if set, orders the jobs of a tier before anything else does.
	rank int
	// isOptional is set when no verdict rests on the job.
	isOptional bool
}

func (h *jobHead) head() *jobHead { return h }

// key tells a job from all others. A rule sets the fields that it needs for that.
type key struct {
	// rule names the kind of work.
	rule string
	// of is nil for a job about the whole server.
	of   *history
	line lineID

	slot   string
	text   string
	number int
	part   Tier
	choice argschema.ChoiceKey
	branch argschema.Branch
	call   *request.Call
	// after is the result that the job goes on from.
	after *result
}

// conditions are what each Sequence of a job is played under.
type conditions struct {
	sequence.Needs
	noStandingLinks bool
	// showsViews has the client declare MCP Apps.
	showsViews bool
	// patience is how long the server's work may go on after an answer.
	patience time.Duration
	// eachAlone gives each Sequence a new process.
	eachAlone bool
}

// care grows each time that a job is repeated because its control had stopped working.
type care int

const (
	// revived first brings the server to a state in which the control works.
	revived care = iota + 1
	// isolated gives each Sequence a new process.
	isolated
)

// result is what came of a job. Each kind of job fills in its own fields.
type result struct {
	job job
	err error
	// unplayable says why the files of some Sequence could not be laid out, if so.
	unplayable error
	// knew is what the board knew when the job began.
	knew knowledge
	// worksOnce is set when a control was seen to work only once in a process.
	worksOnce bool

	// reachedPath is set when a control that was only repeated led to a path.
	reachedPath bool

	found control.Found
	// controls counts those that were played.
	controls int
	// paused is a search that has used its slice.
	paused *control.Search
	// isInDoubt is set when a search failed, and the call that it varied no longer worked either.
	isInDoubt bool

	played []playedProbe
	// left holds the probes beyond the job's slice, and spared those that could add nothing.
	left, spared []probe
	// keptOddities holds those that reached the file system as they were sent.
	keptOddities []technique.Oddity

	prepared *captured.Prepared
	listed   map[*history]bool
	race     *record.Race
	// woken is a control that got further after a setting than it did without, as wasAsleep.
	woken, wasAsleep *attempt.Attempt
}
