package secret

import (
	"slices"
	"testing"
)

func TestCredentialsAmongArguments(t *testing.T) {
	arguments := map[string]any{
		"token": "a", "githubToken": "d", "dbPassword": "b", "passcode": 1234, "servers": []any{map[string]any{"api_key": "c"}},
		"key": "theme", "page_token": "next", "path": "notes.md",
	}
	got := slices.Sorted(slices.Values(InArguments(arguments)))
	if want := []string{"1234", "a", "b", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
