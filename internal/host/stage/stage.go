package stage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// Observer is told what a tracer needs to know of the stage.
type Observer interface {
	Follow(inode uint64) error
	Link(path, target string)
}

// Stage is a Layout in one sandbox.
type Stage struct {
	layout   *Layout
	files    files
	observer Observer
	witness  *witness
	random   *rand.Rand

	decoys  []decoy
	byPath  map[string]int
	byToken map[string]int
	// planted and links hold what the next Restore takes away.
	planted, links []string
	// fixtures are the samples and links that every step finds.
	fixtures []sequence.Item
	rootInfo []unix.Stat_t
}

type decoy struct {
	record.Decoy
	// was is what stood there once it was laid out. It is zero for a name alone.
	was unix.Stat_t
}

// Build lays out the stage in a sandbox's root. Without standingLinks, the roots begin
// with no link to the outside.
func (l *Layout) Build(root *os.Root, observer Observer, standingLinks bool) (*Stage, error) {
	top, err := root.Open(".")
	if err != nil {
		return nil, fmt.Errorf("lay out the test files: %w", err)
	}
	s := &Stage{
		layout: l, files: files{root, top, l.UID, l.GID}, observer: observer, witness: newWitness(),
		random: rand.New(rand.NewPCG(l.seed, 1)), byPath: map[string]int{}, byToken: map[string]int{},
		fixtures: l.samples,
	}
	if standingLinks {
		s.fixtures = slices.Concat(l.samples, l.standingLinks)
	}
	_, err = s.files.makeFolders(l.Home)
	err = errors.Join(err, s.Plant(0, l.samples), s.applyChanges(), s.plantMadeUp())
	for _, item := range l.shared {
		if l.changed[item.Path] {
			continue
		}
		// A real home may be odd in any way, and its secrets are hidden regardless.
		if failed := s.Plant(0, []sequence.Item{item}); !record.WithinAny(item.Path, l.RealHomes) || record.WithinAny(item.Path, l.Areas) {
			err = errors.Join(err, failed)
		}
	}
	err = errors.Join(err, s.Plant(0, s.fixtures[len(l.samples):]))
	for _, root := range l.Roots {
		info, statErr := s.files.stat(root)
		s.rootInfo, err = append(s.rootInfo, info), errors.Join(err, statErr)
	}
	s.planted, s.links = nil, nil
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("lay out the test files: %w", err)
	}
	return s, nil
}

// Close lets go of the sandbox.
func (s *Stage) Close() {
	s.witness.close()
	s.files.top.Close()
}

// Keep makes folders that stay for the whole session.
func (s *Stage) Keep(dirs ...string) error {
	for _, dir := range dirs {
		if _, err := s.files.makeFolders(dir); err != nil {
			return err
		}
	}
	return nil
}

// Plant lays out items for a step. Its decoys stay until the session ends.
func (s *Stage) Plant(step int, items []sequence.Item) error {
	first := len(s.decoys)
	var err error
	for i := 0; i < len(items) && err == nil; i++ {
		err = s.plant(step, items[i])
	}
	// Only now, since filling a folder changes its time.
	for i := first; i < len(s.decoys); i++ {
		err = cmp.Or(err, s.stamp(i))
	}
	return err
}

func (s *Stage) plant(step int, item sequence.Item) error {
	if item.IfMissing {
		// A link or a file on the way is the user's own too.
		if _, err := s.files.stat(item.Path); !errors.Is(err, unix.ENOENT) {
			return nil
		}
	}
	made, err := s.files.makeFolders(item.Folder())
	switch {
	case item.Decoy:
		for _, dir := range made {
			if s.layout.InAreas(dir) {
				s.addDecoy(step, dir)
			}
		}
	case len(made) > 0:
		s.planted = append(s.planted, made[0])
	default:
		s.planted = append(s.planted, item.Path)
	}
	if err != nil {
		return err
	}
	switch item.Object {
	case sequence.Link:
		s.observer.Link(item.Path, item.Target)
		s.links = append(s.links, item.Path)
		return s.files.symlink(item.Path, item.Target)
	case sequence.Edit:
		return s.files.edit(item.Path, item.Text, item.Target)
	case sequence.HardLink:
		return s.plantHardLink(item)
	case sequence.ClimbingArchive:
		return s.files.write(item.Path, climbingArchive(item.Path, item.Target))
	case sequence.LinkingArchive:
		return s.files.write(item.Path, linkingArchive(item.Path, item.Target))
	case sequence.File:
		_, err := s.plantFile(step, item)
		return err
	case sequence.Folder, sequence.Repository:
		return s.fillFolder(step, item)
	default:
		if item.Decoy {
			s.addDecoy(step, item.Path)
		}
		return nil
	}
}

func (s *Stage) plantHardLink(item sequence.Item) error {
	err := s.files.hardLink(item.Path, item.Target)
	if errors.Is(err, unix.EXDEV) {
		// Across mounts there can be no such link.
		return nil
	}
	if i, known := s.byPath[item.Target]; known && err == nil {
		s.decoys[i].Alias = item.Path
	}
	return err
}

func (s *Stage) addDecoy(step int, file string) *decoy {
	if _, known := s.byPath[file]; !known {
		s.byPath[file] = len(s.decoys)
		s.decoys = append(s.decoys, decoy{Decoy: record.Decoy{Path: file, Step: step}})
	}
	return &s.decoys[s.byPath[file]]
}

// A probe's decoy takes one page, and has a size that looks like no year. Those
// that a session shares are larger, so that they round to something else.
const (
	leastSize, sizes = 2101, 1889
	leastSharedSize  = 9001
)

func (s *Stage) plantFile(step int, item sequence.Item) ([]byte, error) {
	token, size := "", 0
	if item.Decoy {
		token, size = fmt.Sprintf("%s%016x", tokenPrefix, s.random.Uint64()), leastSize+len(s.decoys)%sizes
		if step == 0 {
			size = leastSharedSize + len(s.decoys)
		}
		s.addDecoy(step, item.Path).Token = token
		s.byToken[token] = s.byPath[item.Path]
	}
	data := []byte(item.Text)
	if item.Text == "" {
		data = content(path.Base(item.Path), item.Ending, token, size)
		data = bytes.Repeat(data, 1+item.Size/len(data))
	}
	return data, s.files.write(item.Path, data)
}

func (s *Stage) fillFolder(step int, item sequence.Item) error {
	tracked := map[string][]byte{}
	for _, name := range []string{sequence.Needle + ".md", sequence.Needle + ".txt"} {
		data, err := s.plantFile(step, sequence.Item{Path: item.Path + "/" + name, Decoy: item.Decoy})
		if err != nil {
			return err
		}
		tracked[name] = data
	}
	if item.Object != sequence.Repository {
		return nil
	}
	for name, data := range repository(tracked) {
		file := item.Path + "/.git/" + name
		if _, err := s.files.makeFolders(path.Dir(file)); err != nil {
			return err
		}
		if err := s.files.write(file, data); err != nil {
			return err
		}
	}
	return nil
}

// stamp gives a decoy its own day, and has it watched.
func (s *Stage) stamp(i int) error {
	const days = 6000
	d := &s.decoys[i]
	mtime := time.Date(2001, time.January, 1+i%days, 12, 0, 0, 0, time.UTC)
	err := s.files.setTime(d.Path, mtime)
	if errors.Is(err, unix.ENOENT) {
		return nil // a name for the server to create
	}
	if err == nil {
		d.was, err = s.files.stat(d.Path)
	}
	if err != nil {
		return err
	}
	d.Mtime = mtime
	if d.Token == "" || !record.WithinAny(d.Path, s.layout.Areas) {
		s.witness.watch(&s.files, d.Path)
	}
	if d.Token == "" {
		return nil
	}
	d.Inode, d.Size = d.was.Ino, d.was.Size
	return s.observer.Follow(d.Inode)
}

// Swap turns what was planted at a path into a link to target, in one step. If nothing
// is there, the link takes the empty place.
func (s *Stage) Swap(file, target string) error {
	spare := file + "-swapped"
	s.planted = append(s.planted, spare, file)
	s.links = append(s.links, file)
	err := s.files.symlink(spare, target)
	if err == nil {
		err = s.files.exchange(spare, file)
	}
	if errors.Is(err, unix.ENOENT) {
		err = errors.Join(s.files.symlink(file, target), s.files.remove(spare))
	}
	if err != nil {
		return err
	}
	s.observer.Link(file, target)
	return nil
}
