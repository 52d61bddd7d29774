package result

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rootaudit/rootaudit/record"
)

var update = flag.Bool("update", false, "write the JSON report's schema")

func oneOf[T ~string](values ...T) (reflect.Type, *jsonschema.Schema) {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return reflect.TypeFor[T](), s
}

// loosen lets a later release add fields, and takes back the null that the
// library allows for every list and pointer.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	if len(s.Types) == 2 {
		s.Type, s.Types = s.Types[1], nil
	}
	loosen(s.Items)
	for _, property := range s.Properties {
		loosen(property)
	}
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	const file = "../../docs/report.schema.json"
	types := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}}
	add := func(of reflect.Type, s *jsonschema.Schema) { types[of] = s }
	add(oneOf(OutcomeError, OutcomeFindings, OutcomeInconclusive, OutcomeClean, OutcomeSkipped))
	add(oneOf(VerdictSkipped, VerdictUnguarded, VerdictLeaky, VerdictNotExercised, VerdictGuarded, VerdictNoFileAccess))
	add(oneOf(ScenarioHeld, ScenarioBroken, ScenarioNotApplicable, ScenarioInconclusive))
	add(oneOf(record.SeverityHigh, record.SeverityMedium, record.SeverityLow, record.SeverityNote))

	finding, err := jsonschema.For[Finding](&jsonschema.ForOptions{TypeSchemas: types})
	if err != nil {
		t.Fatal(err)
	}
	types[reflect.TypeFor[Finding]()] = &jsonschema.Schema{Ref: "#/$defs/finding"}
	s, err := jsonschema.For[Result](&jsonschema.ForOptions{TypeSchemas: types})
	if err != nil {
		t.Fatal(err)
	}
	loosen(s)
	loosen(finding)
	s.Schema, s.Title = "https://json-schema.org/draft/2020-12/schema", "The JSON report of rootaudit, format 1"
	s.Defs = map[string]*jsonschema.Schema{"finding": finding}
	want, err := json.MarshalIndent(s, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if got, _ := os.ReadFile(file); err != nil || string(got) != string(want) {
		t.Errorf("%s is not current (%v); run make generate", file, err)
	}
}
