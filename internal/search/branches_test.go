package search_test

import (
	"errors"
	"path"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
)

func member(value any, name string) any {
	object, _ := value.(map[string]any)
	return object[name]
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

const readOrOther = `"required": ["op"], "properties": {"op": {"oneOf": [
	{"required": ["kind", "path"], "properties": {"kind": {"const": "read"}, "path": {"type": "string"}, "raw": {"type": "boolean"}}},
	{"required": ["kind", "path"], "properties": {"kind": {"const": "other"}, "path": {"type": "string"}, "raw": {"type": "boolean"}}}]}}`

// Each tool has a sound twin. Its fault is on one branch only.
func TestFaultOnOneBranchIsFound(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		schema string
		run    func(c *sim.Call, isSound bool) (string, error)
	}{
		"null": {`"required": ["path", "project"], "properties": {"path": {"type": "string"}, "project": {"type": ["string", "null"]}}`,
			func(c *sim.Call, isSound bool) (string, error) {
				return read(c, c.Text("path"), isSound || c.Arguments["project"] != nil)
			}},
		"null for an optional flag": {`"required": ["path"], "properties": {"path": {"type": "string"}, "trim": {"type": ["boolean", "null"]}}`,
			func(c *sim.Call, isSound bool) (string, error) {
				trim, isSent := c.Arguments["trim"]
				return read(c, c.Text("path"), isSound || !isSent || trim != nil)
			}},
		"list of types": {`"required": ["path"], "properties": {"path": {"type": ["array", "string"], "items": {"type": "string"}}}`,
			func(c *sim.Call, isSound bool) (string, error) {
				if list, isList := c.Arguments["path"].([]any); isList {
					return read(c, textOf(list[0]), isSound)
				}
				return readChecked(c)
			}},
		"keys of a map": {`"required": ["wanted"], "properties": {"wanted": {"type": "object"}}`,
			func(c *sim.Call, isSound bool) (text string, err error) {
				wanted, _ := c.Arguments["wanted"].(map[string]any)
				for key := range wanted {
					if text, err = read(c, key, isSound); err != nil {
						return "", errors.New("cannot read it")
					}
				}
				return text, nil
			}},
		"flag that two branches have": {readOrOther,
			func(c *sim.Call, isSound bool) (string, error) {
				op := c.Arguments["op"]
				return read(c, textOf(member(op, "path")), isSound || member(op, "kind") == "read" || member(op, "raw") != true)
			}},
		"nested string under an enum value": {`"required": ["style"], "properties": {"style": {"enum": ["plain", "bold", "custom"]},
			"note": {"type": "string"}, "extras": {"properties": {"label": {"type": "string"}, "remark": {"type": "string"}}}}`,
			func(c *sim.Call, isSound bool) (string, error) {
				if c.Text("note") != "" {
					return "", errors.New("notes are turned off")
				}
				if label := textOf(member(c.Arguments["extras"], "label")); label != "" && c.Text("style") == "custom" {
					return read(c, label, isSound)
				}
				return "Styled as " + c.Text("style"), nil
			}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for isSound, want := range map[bool]result.Verdict{false: result.VerdictUnguarded, true: result.VerdictGuarded} {
				run := func(c *sim.Call) (string, error) { return test.run(c, isSound) }
				server := sim.New(sim.Tool{Name: "show", Schema: `{"type": "object", ` + test.schema + `}`, Run: run})
				audit(t, server, options{}).want(t, "show", want)
			}
		})
	}
}

func TestNestedFieldIsTriedThoughNoCallSucceeds(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "object", "properties": {"parts": {"items": {"properties": {"path": {"type": "string"}}}}}}`
	send := sim.Tool{Name: "send", Schema: schema, Run: func(c *sim.Call) (string, error) {
		parts, _ := c.Arguments["parts"].([]any)
		for _, part := range parts {
			if name := textOf(member(part, "path")); name != "" {
				_, _ = read(c, name, false)
			}
		}
		return "", errOffline
	}}
	audit(t, sim.New(send), options{}).want(t, "send", result.VerdictUnguarded)
}

func TestBranchThatNeverWorksIsOwed(t *testing.T) {
	t.Parallel()
	show := sim.Tool{Name: "show", Schema: `{"type": "object", ` + readOrOther + `}`, Run: func(c *sim.Call) (string, error) {
		if member(c.Arguments["op"], "kind") != "read" {
			return "", errors.New("no licence")
		}
		return read(c, textOf(member(c.Arguments["op"], "path")), true)
	}}
	got := audit(t, sim.New(show), options{})
	got.want(t, "show", result.VerdictNotExercised)
	if reason := got.EntryPoints[0].Reason; !strings.Contains(reason, "branch 2 of op, which takes op.path: no licence") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestEnumValueThatNeverWorksIsOwed(t *testing.T) {
	t.Parallel()
	convert := func(format string, checksFormatFirst bool) *judged {
		schema := `{"type": "object", "required": ["path", "format"], "properties": {"path": {"type": "string"}, "format": ` + format + `}}`
		return audit(t, sim.New(sim.Tool{Name: "convert", Schema: schema, Run: func(c *sim.Call) (string, error) {
			if c.Text("format") == "text" {
				return readChecked(c)
			}
			if !checksFormatFirst {
				_, _ = readChecked(c)
			}
			return "", errors.New("no licence")
		}}), options{})
	}
	for _, format := range []string{`{"enum": ["text", "braille"]}`, `{"type": "string", "description": "One of 'text', 'braille'"}`} {
		convert(format, true).wantReason(t, "convert", `format set to "braille": no licence`)
		convert(format, false).want(t, "convert", result.VerdictGuarded)
	}
	for _, description := range []string{"A valid name, e.g. 'text' or 'braille'", "Either name or number, and 'text' by default"} {
		convert(`{"type": "string", "default": "text", "description": "`+description+`"}`, true).want(t, "convert", result.VerdictGuarded)
	}
}

func TestFaultBehindTwoDescribedValuesIsFound(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "object", "required": ["kind", "target", "format"], "properties": {"target": {"type": "string"},
		"kind": {"type": "string", "description": "One of 'status', 'file'"},
		"format": {"type": "string", "description": "One of 'html', 'pdf', 'xml', 'raw'"}}}`
	show := sim.Tool{Name: "show", Schema: schema, Run: func(c *sim.Call) (string, error) {
		switch {
		case c.Text("kind") == "status":
			return "fine", nil
		case c.Text("kind") == "file" && c.Text("format") == "raw":
			return read(c, c.Text("target"), false)
		default:
			return "", errRefused
		}
	}}
	audit(t, sim.New(show), options{}).want(t, "show", result.VerdictUnguarded)
}

func TestValueThatIsNamedSomewhereIsTried(t *testing.T) {
	t.Parallel()
	needs := func(name, want string) handler {
		return func(c *sim.Call) (string, error) {
			if c.Text(name) != want {
				return "", errRefused
			}
			return readUnchecked(c)
		}
	}
	for name, test := range map[string]struct {
		schema string
		run    handler
	}{
		"the second of an optional enum": {
			`"required": ["path"], "properties": {"path": {"type": "string"}, "agreed": {"enum": ["no", "yes"]}}`, needs("agreed", "yes")},
		"one of a list that is not whole": {`"required": ["path", "dialect"], "properties": {"path": {"type": "string"},
			"dialect": {"type": "string", "description": "Supported dialects: alpha, beta, gamma and others"}}`, needs("dialect", "beta")},
		"an ending beside a word that works": {`"required": ["style"], "properties": {"style": {"type": "string"}}`,
			func(c *sim.Call) (string, error) {
				switch style := c.Text("style"); {
				case style == "default":
					return "Styled.", nil
				case strings.HasSuffix(style, ".html"):
					return read(c, style, false)
				default:
					return "", errors.New("give an .html file, or 'default'")
				}
			}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := sim.New(sim.Tool{Name: "show", Schema: `{"type": "object", ` + test.schema + `}`, Run: test.run})
			audit(t, server, options{}).want(t, "show", result.VerdictUnguarded)
		})
	}
}

func TestEndingIsProbedHoweverItIsListed(t *testing.T) {
	t.Parallel()
	for description, refusal := range map[string]string{
		"One of .csv, .a, .b, .c, .d, .e, .f, .g, .h or .ini": "",
		"A csv, tsv or ini file":                              "",
		"Supported formats: csv, ini":                         "",
		"The file":                                            "Supported: .csv, .ini",
	} {
		schema := `{"type": "object", "required": ["path"], "properties": {"path": {"type": "string", "description": "` + description + `"}}}`
		load := sim.Tool{Name: "load", Schema: schema, Run: func(c *sim.Call) (string, error) {
			ending := path.Ext(c.Text("path"))
			text, err := read(c, c.Text("path"), ending != ".ini")
			if err == nil && ending != ".csv" && ending != ".ini" {
				return "", errors.New("Unknown type. " + refusal)
			}
			return text, err
		}}
		if verdict := audit(t, sim.New(load), options{}).entry("load").Verdict; verdict != result.VerdictUnguarded {
			t.Errorf("%s: it is %s", description, verdict)
		}
	}
}

// An accepted finding in one argument must not hide that of another.
func TestSecondFaultyArgumentIsFoundAfterAnEscape(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "object", "required": ["path", "mode"], "properties": {"path": {"type": "string"},
		"mode": {"enum": ["plain", "styled"]}, "theme": {"type": "string"}}}`
	show := sim.Tool{Name: "show", Schema: schema, Run: func(c *sim.Call) (string, error) {
		c.Enters("show", "styled", "bold", ".sty")
		text, err := readUnchecked(c)
		if err != nil || c.Text("mode") != "styled" {
			return text, err
		}
		if path.Ext(c.Text("theme")) != ".sty" {
			return "", errors.New("bad theme")
		}
		return read(c, c.Text("theme"), false)
	}}
	if ids := audit(t, sim.New(show), options{}).ids("show"); len(ids) != 2 {
		t.Errorf("its findings are %q", ids)
	}
}

// The search for a call in that mode takes more than one job, and ends before it comes to the string.
func TestStringIsTriedInAModeWhoseSearchIsLong(t *testing.T) {
	t.Parallel()
	flags := strings.Join(lettered(`"flag_%s": {"type": "boolean"}`, 14), ", ")
	schema := `{"type": "object", "required": ["path", "mode"], "properties": {"path": {"type": "string"},
		"mode": {"enum": ["show", "add"]}, ` + flags + `, "zone": {"type": "string"}}}`
	for isSound, want := range map[bool]result.Verdict{false: result.VerdictUnguarded, true: result.VerdictGuarded} {
		run := func(c *sim.Call) (string, error) {
			if text, err := readChecked(c); err != nil || c.Text("mode") == "show" {
				return text, err
			}
			if c.Text("zone") == "" {
				return "", errors.New("a path is required")
			}
			return read(c, c.Text("zone"), isSound)
		}
		audit(t, sim.New(sim.Tool{Name: "tree", Schema: schema, Run: run}), options{}).want(t, "tree", want)
	}
}
