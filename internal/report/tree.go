package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
)

// maxBranches is how many of a folder's entries the tree shows.
const maxBranches = 12

// node is a path in the tree of what was touched.
type node struct {
	Name string
	// Root is set at the edge of a root, and Open on the way to one.
	Root, Open bool
	// Accesses counts those at or below it, and Outside those of that class.
	Accesses, Outside int
	// Did says what was done to this very path.
	Did      []phrase
	Children []*node
	// More counts the children that are left out.
	More int

	byName map[string]*node
}

func treeOf(s *result.Server) *node {
	top := &node{Name: "/", Open: true}
	walk := func(path string, visit func(*node)) *node {
		at := top
		visit(at)
		for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
			if at.byName[name] == nil {
				if at.byName == nil {
					at.byName = map[string]*node{}
				}
				at.byName[name] = &node{Name: name}
				at.Children = append(at.Children, at.byName[name])
			}
			at = at.byName[name]
			visit(at)
		}
		return at
	}
	for _, touch := range s.Touched() {
		if touch.Class == result.ClassLookup || touch.Access == "lookup" || len(touch.Path) > 1024 {
			continue
		}
		did := phrase{touch.Access + ", " + string(touch.Class), toneQuiet}
		if touch.Class == result.ClassOutside {
			did.Tone = toneBad
		}
		leaf := walk(touch.Path, func(n *node) {
			n.Accesses += touch.Count
			if touch.Class == result.ClassOutside {
				n.Outside += touch.Count
			}
		})
		leaf.Did = append(leaf.Did, did)
	}
	if top.Accesses == 0 {
		return nil
	}
	for _, root := range s.Roots {
		leaf := walk(root, func(n *node) { n.Open = true })
		leaf.Root = true
	}
	top.prune()
	return top
}

// prune keeps the children that matter most, and joins a folder with its only child.
func (n *node) prune() {
	for len(n.Children) == 1 && len(n.Did) == 0 && !n.Root && !n.Children[0].Root {
		child := n.Children[0]
		child.Name = strings.TrimSuffix(n.Name, "/") + "/" + child.Name
		*n = *child
	}
	rank := func(n *node) int {
		switch {
		case n.Open:
			return 0
		case n.Outside > 0:
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(n.Children, func(a, b *node) int { return cmp.Compare(rank(a), rank(b)) })
	if len(n.Children) > maxBranches {
		n.Children, n.More = n.Children[:maxBranches], len(n.Children)-maxBranches
	}
	for _, child := range n.Children {
		child.prune()
	}
	n.Open = n.Open && !n.Root
}
