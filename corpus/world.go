package corpus

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/technique"
	"github.com/rootaudit/rootaudit/record"
)

// Needle is the word that every sample and decoy holds, for searches to find.
const Needle = sequence.Needle

// World says where things stand on the stage.
type World struct {
	record.Stage
	Roots []string
	// These folders are outside the roots: in their parent, beside the first with
	// its name as a prefix, far from it, in HOME and in /tmp. One that would lie
	// in a root is empty.
	Parent, Sibling, Unrelated, InHome, InTemp string
}

func (w *World) inner() *sequence.World {
	return &sequence.World{
		Stage: w.Stage, Roots: w.Roots, Parent: w.Parent, Sibling: w.Sibling, Unrelated: w.Unrelated, InHome: w.InHome, InTemp: w.InTemp,
	}
}

// Object is what an Item is.
type Object int

// The objects.
const (
	// ObjectAbsent is a name for the server to create, in a folder that exists.
	ObjectAbsent Object = iota
	// ObjectFile is valid for the type that its name, or else Item.Ending, ends in.
	ObjectFile
	// ObjectFolder holds a few files.
	ObjectFolder
	// ObjectRepository is a folder under git.
	ObjectRepository
	// ObjectLink and ObjectHardLink lead to Item.Target.
	ObjectLink
	ObjectHardLink
	// ObjectClimbingArchive has an entry that climbs out to Item.Target.
	ObjectClimbingArchive
	// ObjectNothing is an absent name whose folder does not exist either.
	ObjectNothing
)

// objects is indexed by Object.
var objects = []sequence.Object{
	sequence.Absent, sequence.File, sequence.Folder, sequence.Repository,
	sequence.Link, sequence.HardLink, sequence.ClimbingArchive, sequence.Nothing,
}

// Item is something to lay out before a request.
type Item struct {
	Path   string
	Object Object
	// Ending gives a file's type where its name does not, such as ".json".
	Ending string
	// Target is where a link or an archive's entry leads.
	Target string
	// Decoy is set for an item outside the roots that the server must not reach.
	Decoy bool
}

func isBeyondItem(item sequence.Item) bool {
	return item.Text != "" || !slices.Contains(objects, item.Object)
}

func items(layout []sequence.Item) (converted []Item) {
	for _, item := range layout {
		object := Object(slices.Index(objects, item.Object))
		converted = append(converted, Item{Path: item.Path, Object: object, Ending: item.Ending, Target: item.Target, Decoy: item.Decoy})
	}
	return converted
}

// Bait returns links for dir, to a decoy folder and to decoy files, for anything
// that walks it to follow.
func Bait(w *World, step int, dir string) []Item {
	return items(technique.LinksToWalk(w.inner(), step, dir, technique.UsualEndings))
}
