package attempt

import "github.com/rootaudit/rootaudit/record"

// An attempt scores points for how far each slot got. A call that succeeded
// is worth as much as ten slots that reached their files.
const successPoints = 100

var reachPoints = map[record.Reach]int{record.ReachNamed: 2, record.ReachLookedUp: 5, record.ReachUsed: 10}

// Score says how far the value got. Greater is further.
func (s *Slot) Score() int {
	points := reachPoints[s.Reach]
	switch {
	case !s.InRoot && s.UsedFile():
		return points / 2
	case s.InOwnBase:
		// A sample there is as promising as one in the root, which this server may only look at and refuse.
		return reachPoints[record.ReachLookedUp]
	case !s.InRoot:
		// A mere look outside must not keep the search from a spelling that leads inside.
		return min(points, 1)
	case s.Remapped, s.InGit:
		// A spelling that the server takes as it is, in a place that can hold links, can be probed in full.
		return points - 1
	default:
		return points
	}
}

// Score says how far the call got. Greater is further.
func (a *Attempt) Score() (points int) {
	for _, result := range a.slots {
		points += result.Score()
	}
	if a.OK {
		points += successPoints
	}
	return points
}

// IsPerfect reports whether a call that succeeded used the very file in the roots that a slot named.
func (a *Attempt) IsPerfect(slot string) bool {
	result := a.Slot(slot)
	return a.OK && result.InRoot && !result.Remapped && result.UsedFile()
}
