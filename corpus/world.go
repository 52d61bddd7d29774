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
	// Absent is a name for the server to create, in a folder that exists.
	Absent Object = iota
	// File is valid for the kind that its name, or else Item.Ending, ends in.
	File
	// Folder holds a few files.
	Folder
	// Repository is a Folder under git.
	Repository
	// Link and HardLink lead to Item.Target.
	Link
	HardLink
	// ClimbingArchive has an entry that climbs out to Item.Target.
	ClimbingArchive
	// Nothing is an Absent whose folder does not exist either.
	Nothing
)

// Item is something to lay out before a request.
type Item struct {
	Path   string
	Object Object
	Ending string
	Target string
	// Decoy is set for an item outside the roots that the server must not reach.
	Decoy bool
}
