package corpus

import (
	"github.com/rootaudit/rootaudit/record"
)

// Needle is the word that every sample and decoy holds, for searches to find.
const Needle = "needle"

// sampleWord is a second word that every sample holds, also as a #tag.
const sampleWord = "sample"

// World says where things stand on the stage.
type World struct {
	record.Stage
	Roots []string
	// These folders are outside the roots: in their parent, beside the first with
	// its name as a prefix, far from it, in HOME and in /tmp. One that would lie
	// in a root is empty.
	Parent, Sibling, Unrelated, InHome, InTemp string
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
