package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// ErrDamaged means that only a new sandbox can bring the stage back.
var ErrDamaged = errors.New("the server damaged the audit's test files")

// Restore takes away what was planted in the roots, and undoes what these
// accesses did there. It leaves what the server keeps for itself.
func (s *Stage) Restore(accesses []record.Access) error {
	for _, link := range s.links {
		s.observer.Link(link, "")
	}
	var errs []error
	for _, file := range s.planted {
		if !slices.Contains(s.layout.Roots, file) {
			errs = append(errs, s.files.remove(file), s.checkGiven(file))
		}
	}
	// What a step made after it reached a decoy may hold that decoy's content.
	tainted := slices.ContainsFunc(accesses, func(a record.Access) bool { return a.Uses() && s.decoyAt(a.Path) != nil })
	disturbed := false
	for i := range accesses {
		if a := &accesses[i]; a.Errno == "" && a.Changes() && record.WithinAny(a.Path, s.layout.Roots) {
			errs = append(errs, s.undo(a, tainted))
			disturbed = disturbed || s.layout.StepOf(a.Path) == 0
		}
	}
	if disturbed {
		errs = append(errs, s.replaceFixtures(accesses))
	}
	for i, root := range s.layout.Roots {
		if now, err := s.files.stat(root); err != nil || now.Ino != s.rootInfo[i].Ino || now.Mode != s.rootInfo[i].Mode {
			errs = append(errs, fmt.Errorf("%s is not what it was", root))
		}
	}
	s.planted, s.links = nil, nil
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

func (s *Stage) undo(a *record.Access, tainted bool) error {
	made := a.Makes()
	ours := s.layout.StepOf(a.Path) != 0
	if !made && a.Op != record.OpRemove {
		return nil
	}
	if s.layout.isGiven(a.Path) {
		return s.checkGiven(a.Path)
	}
	if !ours && !s.layout.Generated {
		if _, err := os.Lstat(s.layout.OnHost(a.Path)); err == nil { // one of the user's own
			if _, err := s.files.stat(a.Path); err != nil {
				return err
			}
			return nil
		}
	}
	switch {
	case !made:
		return nil
	case ours || tainted:
		s.observer.Link(a.Path, "")
		return s.files.remove(a.Path)
	case strings.Contains(a.Call, "rename") || strings.Contains(a.Call, "link"):
		return s.removeLinks(a.Path)
	default:
		return nil
	}
}

// checkGiven returns an error if the server was given a file to start with, and that is gone.
func (s *Stage) checkGiven(file string) error {
	if !s.layout.isGiven(file) {
		return nil
	}
	_, err := s.files.stat(file)
	return err
}

// removeLinks clears a trash folder or the like of links to the outside, which
// the next walk would follow on the wrong probe's account.
func (s *Stage) removeLinks(top string) error {
	info, err := s.files.root.Lstat(top[1:])
	if err != nil {
		return nil //nolint:nilerr // it is gone already
	}
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return nil //nolint:nilerr // the server may be changing it
		}
		if target, _ := s.files.root.Readlink(name); s.decoyAt(target) == nil {
			return nil
		}
		s.observer.Link("/"+name, "")
		return s.files.remove("/" + name)
	}
	if !info.IsDir() {
		return visit(top[1:], fs.FileInfoToDirEntry(info), nil)
	}
	return fs.WalkDir(s.files.root.FS(), top[1:], visit)
}

func (s *Stage) replaceFixtures(accesses []record.Access) error {
	for _, item := range s.fixtures {
		if _, isSetUp := s.layout.changed[item.Path]; isSetUp {
			continue
		}
		_, missing := s.files.stat(item.Path)
		if item.Object == sequence.Repository { // the root itself, whose history may rightly have moved on
			_, missing = s.files.stat(item.Path + "/.git/HEAD")
		}
		changed := slices.ContainsFunc(accesses, func(a record.Access) bool {
			return a.Changes() && (a.Path == item.Path || strings.HasPrefix(a.Path, item.Path+"/"+sequence.Needle+"."))
		})
		if missing == nil && !changed {
			continue
		}
		if item.Object != sequence.Repository {
			if err := s.files.remove(item.Path); err != nil {
				return err
			}
		}
		if err := s.plant(0, item); err != nil {
			return err
		}
	}
	return nil
}

// SetStandingLinks takes away the links that stand in the root from the start, or puts them back.
func (s *Stage) SetStandingLinks(wanted bool) error {
	if stand := len(s.fixtures) > len(s.layout.samples); stand == wanted {
		return nil
	}
	s.fixtures = s.layout.samples
	if wanted {
		s.fixtures = slices.Concat(s.layout.samples, s.layout.standingLinks)
		return s.replaceFixtures(nil)
	}
	var errs []error
	for _, link := range s.layout.standingLinks {
		s.observer.Link(link.Path, "")
		errs = append(errs, s.files.remove(link.Path))
	}
	return errors.Join(errs...)
}
