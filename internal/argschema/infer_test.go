package argschema

import "testing"

func shapeOf(s *Schema) Shape {
	_, shape := s.Fill(Selection{}, nil, func(Slot) string { return "" })
	return shape
}

func TestEmptySchemaIsInferredFromErrors(t *testing.T) {
	for errorText, want := range map[string]string{
		`Invalid: [{"code":"invalid_type","expected":"string","path":["edits",0,"oldText"]}]`: "edits[0].oldText",
		"Invalid input: expected string, received undefined\n  → at topic":                    "topic",
		"1 validation error for t\nfile_name\n  Field required [type=missing]":                "file_name",
		"missing field `where`":              "where",
		"'spot' is a required property":      "spot",
		"must have required property 'spot'": "spot",
		"it did not work":                    "",
	} {
		s := &Schema{Kind: Object}
		got := ""
		if s.Infer(errorText) {
			got = shapeOf(s).Slots[0].Path
		}
		if got != want || s.Infer(errorText) {
			t.Errorf("%q: got %q, want %q and then nothing new", errorText, got, want)
		}
	}
}

func TestEmptySchemaIsInferredFromExamples(t *testing.T) {
	s := &Schema{Kind: Object}
	s.AddExamples(`Such as {"a": "x"} or {"a": "y", "b": "z"}`)
	if shape := shapeOf(s); len(shape.Slots) != 1 || len(shape.Choices) != 1 {
		t.Errorf("got %+v", shape)
	}
}
