package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"{read,write}_file", "read_file", true},
		{"{read,write}_file", "write_file", true},
		{"{read,write}_file", "move_file", false},
		{"read", "read_file", false},
		{"file:*", "file:///a/b", true},
		{"a?b", "a/b", true},
		{"a/**/b", "a/b", false},
		{"get[12]", "get2", true},
		{"get[12]", "get[12]", true},
		{`get\*`, "get_all", false},
		{"notes://{id}/*", "notes://{id}/text", true},
		{`find://{\?q,limit}`, "find://{?q,limit}", true},
	} {
		if got := Match([]string{"other", c.pattern}, c.name); got != c.want {
			t.Errorf("%q against %q: got %v", c.pattern, c.name, got)
		}
	}
	if Match(nil, "read_file") {
		t.Error("no pattern matched a name")
	}
}

func TestValid(t *testing.T) {
	for pattern, want := range map[string]bool{"*": true, "{a,b}[cd]": true, `\{`: true, "[": false, "{a,b": false, `a\`: false} {
		if err := Valid(pattern); (err == nil) != want {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}

func TestEscapeMatchesOnlyTheName(t *testing.T) {
	for name, other := range map[string]string{
		"a*": "ab", "a?": "ab", "[ab]": "a", "{a,b}": "a", `a\b`: "ab", "a{": "a", "a}]": "a", "file:///{path}": "file:///path",
	} {
		pattern := Escape(name)
		if Valid(pattern) != nil || !Match([]string{pattern}, name) || Match([]string{pattern}, other) {
			t.Errorf("%q was escaped as %q", name, pattern)
		}
	}
}
