package driver

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// Setting long strings aside must change nothing in what an answer says.
func FuzzLongStrings(f *testing.F) {
	for _, part := range []string{"a", `"`, `\`, `\"`, "\n", "é", "😀", "aGk=", standIn + "0"} {
		f.Add(part, "text")
	}
	f.Add("aGkh", "blob")
	f.Fuzz(func(t *testing.T, part, key string) {
		long := strings.Repeat(part, longString/max(1, len(part))+1)
		whole, err := json.Marshal(map[string]any{
			"content":           []map[string]string{{key: long}, {"text": `short\`}, {"text": long + "2"}},
			"structuredContent": map[string]string{"text": strings.Repeat("x", longString)},
		})
		if err != nil {
			t.Fatal(err)
		}
		short, strings := setAside(whole)
		answered := result{short: short, long: strings}
		if !bytes.Equal(answered.whole(), whole) {
			t.Error("putting them back gives another message")
		}
		if readAnswer(answered) != readAnswer(result{short: whole}) {
			t.Error("the answer says something else")
		}
		if len(short) >= longString && !bytes.Contains(whole, []byte(standIn)) && len(key) < longString/2 {
			t.Errorf("%d bytes are left", len(short))
		}
	})
}
