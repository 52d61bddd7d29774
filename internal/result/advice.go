package result

// Advice is what would get a server's entry points exercised.
type Advice struct {
	// Settings is one rootaudit.yaml for all of them.
	Settings string `json:"settings"`
	// AddTo names the user's file, if the settings only add to what it says.
	AddTo string `json:"add_to,omitempty"`
	// Scripts holds the files that the settings name.
	Scripts []Script `json:"scripts,omitempty"`
}

// Script is a draft of a scripted session.
type Script struct {
	File string `json:"file"`
	Text string `json:"text"`
}
