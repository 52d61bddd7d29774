package record

// Recipe tells a later audit how to make a control again.
type Recipe struct {
	// Optional holds the paths of the optional arguments that are sent.
	Optional []string     `json:"optional,omitempty"`
	Picks    []Pick       `json:"picks,omitempty"`
	Values   []Ingredient `json:"values,omitempty"`
	// After holds the entry points that are called first.
	After []Entry `json:"after,omitempty"`
	// Files holds those that must be in the root, though no argument names them.
	Files []string `json:"files,omitempty"`
	// Escaped is set when the values in a URI are percent-encoded.
	Escaped bool `json:"escaped,omitempty"`
}

// Pick is a choice that is not made in the default way.
type Pick struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
	// Number counts from the default.
	Number int `json:"number"`
}

// Ingredient is what one slot of a Recipe holds. Its fields are those of the search's values.
type Ingredient struct {
	Slot string `json:"slot"`
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	// From is the entry point whose call sends or answers it, under Key.
	From Entry  `json:"from,omitzero"`
	Key  string `json:"key,omitempty"`

	Spelling string `json:"spelling,omitempty"`
	Ending   string `json:"ending,omitempty"`
	Object   string `json:"object,omitempty"`
	Template string `json:"template,omitempty"`
	CopyOf   string `json:"copy_of,omitempty"`
	Shares   string `json:"shares,omitempty"`
}
