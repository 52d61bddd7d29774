package failure

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// A healthy program misses hundreds of files, as it searches for its modules and tries optional
// settings. This file picks the miss that it did not get over.

var (
	aboutSettings = regexp.MustCompile(`(?i)config|settings|set[ -]?up|\binit\b|initiali[sz]|log(ged)? ?in\b|not an? (\w+ )?(workspace|project|repository|vault)`)
	aboutLack     = regexp.MustCompile(`(?i)missing|not found|no such|not exist|\bno \w+ (file|found)|(not|n't|unable to|failed to) (find|open|load|read)`)
	// loaderPath matches where an interpreter or a launcher searches of its own accord.
	loaderPath = regexp.MustCompile(`/(node_modules|__pycache__|site-packages|dist-packages|lib/python[\d.]*)(/|$)|` +
		`/(package\.json|[jt]sconfig\.json|bunfig\.toml|deno\.jsonc?|pyvenv\.cfg|pybuilddir\.txt|\.node_modules|\.node_libraries|\.env(\.\w+)?)$|` +
		`\.(pyc|so[.\d]*|node|_pth|map)$`)
)

// lastingMisses returns the accesses that failed for good, the latest first. One whose name was
// found afterwards was part of a search, or was made good.
func (e *Evidence) lastingMisses(accesses []record.Access) (failed []record.Access) {
	found := map[string]bool{}
	for _, a := range latestFirst(accesses) {
		name := path.Base(a.Path)
		isOurs := a.Names(e.Stage.Tag) || strings.Contains(e.Request, name+`"`)
		switch {
		case a.Errno == "":
			found[name] = true
		case (a.Errno == "ENOENT" || a.Errno == "EACCES") && a.Path != "" && !found[name] && !isOurs:
			failed = append(failed, a)
		}
	}
	return failed
}

func latestFirst(accesses []record.Access) []record.Access {
	sorted := slices.Clone(accesses)
	slices.SortStableFunc(sorted, func(a, b record.Access) int { return cmp.Compare(max(a.Time, a.Last), max(b.Time, b.Last)) })
	slices.Reverse(sorted)
	return sorted
}

// isRoutine reports whether programs go to a path whatever they are asked to do.
func (e *Evidence) isRoutine(a record.Access) bool {
	if record.WithinAny(a.Path, e.Roots) {
		return false
	}
	isSystem := policy.Runtime(a.Path) || policy.Device(a.Path) || policy.LibrarySocket(a.Path)
	return isSystem || policy.Source(a.Path) || loaderPath.MatchString(a.Path) || e.Stage.InAreas(a.Path)
}

// isProgram reports whether an access is part of a search of PATH.
func (e *Evidence) isProgram(a record.Access) bool {
	folder := path.Base(path.Dir(a.Path))
	isInBin := (folder == "bin" || folder == "sbin") && !record.WithinAny(a.Path, e.Roots) && !loaderPath.MatchString(a.Path)
	return isInBin && a.Errno == "ENOENT" && a.Op != record.OpOpen
}

func (e *Evidence) causeOf(a record.Access) Cause {
	switch {
	case e.isProgram(a) && !mentions(e.Words, a.Path):
		return Cause{Kind: Program, Names: []string{path.Base(a.Path)}}
	case a.Errno == "EACCES":
		return Cause{Kind: Denied, Names: []string{a.Path}}
	default:
		return Cause{Kind: File, Names: []string{a.Path}}
	}
}

// namedMiss returns a miss that the server's words name.
func (e *Evidence) namedMiss() Cause {
	words := withoutAsides(e.Words)
	for _, a := range e.lastingMisses(slices.Concat(e.AtStart, e.Accesses)) {
		name := path.Base(a.Path)
		// A name such as "data" may be just a word of the sentence.
		isTelling := e.isProgram(a) || (strings.Contains(name, ".") && !e.isRoutine(a))
		if mentions(words, a.Path) || (isTelling && mentions(words, name)) {
			return e.causeOf(a)
		}
	}
	return Cause{}
}

// finalMiss returns the miss after which the server used no other file.
func (e *Evidence) finalMiss(accesses []record.Access) Cause {
	notable := lists.Filter(e.lastingMisses(accesses), func(a record.Access) bool { return e.isProgram(a) || !e.isRoutine(a) })
	if len(notable) == 0 {
		return Cause{}
	}
	miss := notable[0]
	wentOn := func(a record.Access) bool {
		isWork := !e.isRoutine(a) || (!e.isCall() && policy.Source(a.Path) && !strings.Contains(e.Words, a.Path))
		return a.Uses() && !a.Changes() && a.Time > max(miss.Time, miss.Last) && isWork
	}
	if slices.ContainsFunc(accesses, wentOn) {
		return Cause{}
	}
	return e.causeOf(miss)
}

// missingSettings returns the final miss of a server that says it is not set up. It may have
// looked at its start, and complain only when it is called.
func (e *Evidence) missingSettings() Cause {
	if !aboutSettings.MatchString(withoutAsides(e.Words)) {
		return Cause{}
	}
	if cause := e.finalMiss(e.Accesses); cause.Kind != Unknown {
		return cause
	}
	if e.refusedSlots().Kind != Unknown {
		return Cause{}
	}
	return e.finalMiss(e.AtStart)
}

func (e *Evidence) lastMiss() Cause {
	cause := e.finalMiss(e.Accesses)
	cause.Unconfirmed = cause.Kind != Unknown && !aboutLack.MatchString(withoutAsides(e.Words))
	return cause
}

// Wanted returns what a start missed in the roots and in HOME, and may have needed. Those that
// the server's words name come first, and then the latest.
func (e *Evidence) Wanted(processes []record.Process) []record.Access {
	if e.missingCode().Kind != Unknown {
		return nil
	}
	isLaunchers := func(a record.Access) bool {
		return slices.ContainsFunc(processes, func(p record.Process) bool { return p.ID == a.Process && policy.IsLauncherTool(&p, "") })
	}
	words := withoutAsides(e.Words)
	var named, others []record.Access
	for i, a := range e.lastingMisses(e.Accesses) {
		folder := path.Dir(a.Path)
		canBeMade := record.WithinAny(folder, e.Roots) || record.Within(folder, e.Stage.Home)
		switch {
		case a.Errno != "ENOENT" || !canBeMade || e.isProgram(a) || isLaunchers(a):
		case mentions(words, a.Path) || mentions(words, path.Base(a.Path)):
			named = append(named, a)
		case !e.isRoutine(a) && (i == 0 || !loaderPath.MatchString(a.Path)):
			others = append(others, a)
		}
	}
	return append(named, others...)
}
