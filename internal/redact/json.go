package redact

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// Origin says who wrote a JSON value.
type Origin int

const (
	// Sent is for what we wrote, such as a request or a layout. It loses secrets, and
	// values that we learned from the user's files. Its paths stay, as evidence.
	Sent Origin = iota
	// Listed is for what the server wrote, such as its listing. It also loses every
	// quotation from the user's files.
	Listed
)

// JSON returns any JSON value with its strings cleaned, at every depth. The keys of
// objects lose only secrets, because arguments are known by their keys. An empty
// value stays empty, and text that is not JSON is dropped whole.
func (r *Redactor) JSON(value json.RawMessage, origin Origin) json.RawMessage {
	if len(value) == 0 {
		return value
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return json.RawMessage(strconv.Quote(placeholder))
	}
	clean := r.argument
	if origin == Listed {
		clean = func(text string) string { return r.output(r.argument(text)) }
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r.cleanJSON(decoded, clean)) // What was decoded can be encoded.
	return bytes.TrimSpace(encoded.Bytes())
}

// cleanJSON applies clean to each string in a decoded value, and takes the secrets
// out of its keys, in place.
func (r *Redactor) cleanJSON(value any, clean func(string) string) any {
	switch value := value.(type) {
	case string:
		return clean(value)
	case []any:
		for i, item := range value {
			value[i] = r.cleanJSON(item, clean)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			item := value[key]
			delete(value, key)
			value[r.secrets.removeFromName(key)] = r.cleanJSON(item, clean)
		}
	}
	return value
}
