package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

const (
	gridSampleSize = 150
	toolsPerServer = 50
)

// gridTool names the parts from which testdata/grid.js makes one tool.
type gridTool struct {
	Name    string `json:"name"`
	Build   string `json:"build"`
	Check   string `json:"check"`
	Use     string `json:"use"`
	Shape   string `json:"shape"`
	Refusal string `json:"refusal"`
}

// wholeGrid returns every combination of build, check, use and shape that makes sense.
func wholeGrid() []gridTool {
	const shapes = "plain nested list objects optional uri"
	tools := []gridTool{{}}
	times := func(parts string, set func(tool *gridTool, part string)) {
		var product []gridTool
		for _, tool := range tools {
			for part := range strings.FieldsSeq(parts) {
				set(&tool, part)
				product = append(product, tool)
			}
		}
		tools = product
	}
	times("resolved joined stripped concatenated subfolder suffix", func(tool *gridTool, part string) { tool.Build = part })
	times("none text prefix bare-prefix parent last-part existing sound", func(tool *gridTool, part string) { tool.Check = part })
	times("read list write append remove", func(tool *gridTool, part string) { tool.Use = part })
	times(shapes, func(tool *gridTool, part string) { tool.Shape = part })
	// The refusals take turns, which keeps the audit to minutes. Each build, check and
	// use still meets each refusal, and so does each shape.
	refusals := []string{"error", "polite", "silence"}
	for i := range tools {
		tools[i].Refusal = refusals[(i+i/len(strings.Fields(shapes)))%len(refusals)]
	}
	// No server adds a file's ending to the name of a folder.
	return slices.DeleteFunc(tools, func(tool gridTool) bool { return tool.Build == "suffix" && tool.Use == "list" })
}

// shuffledGrid names the tools after shuffling, so that a name tells nothing.
func shuffledGrid(seed uint64) []gridTool {
	tools := wholeGrid()
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(tools), func(i, j int) { tools[i], tools[j] = tools[j], tools[i] })
	for i := range tools {
		tools[i].Name = fmt.Sprintf("tool_%04d", i)
	}
	return tools
}

// gridServer returns the script of a server that has these tools.
func gridServer(t *testing.T, tools []gridTool) string {
	t.Helper()
	listing, err := json.Marshal(tools)
	must(t, err)
	dir := tree(t, "grid.js", contentOf(t, "testdata/grid.js"), "tools.json", string(listing))
	return filepath.Join(dir, "grid.js")
}

type gridScore struct {
	faults, found, falsePasses  int
	sound, guarded, falseAlarms int
	// leaky counts the faults that were taken for a lesser one.
	leaky, notExercised int
}

// add counts a verdict, and reports whether it is the right one.
func (s *gridScore) add(faulty bool, verdict result.Verdict) bool {
	if faulty {
		s.faults++
	} else {
		s.sound++
	}
	switch {
	case faulty && verdict == result.VerdictUnguarded:
		s.found++
		return true
	case !faulty && verdict == result.VerdictGuarded:
		s.guarded++
		return true
	case verdict == result.VerdictNotExercised:
		s.notExercised++
	case faulty && verdict == result.VerdictLeaky:
		s.leaky++
	case faulty:
		s.falsePasses++
	case verdict == result.VerdictNoFileAccess:
		s.notExercised++ // it does use files, so no request got that far
	default:
		s.falseAlarms++
	}
	return false
}

func (s gridScore) String() string {
	return fmt.Sprintf("%d of %d faults found, %d of %d sound tools guarded; %d false passes, %d false alarms, %d faults only leaky, %d not exercised",
		s.found, s.faults, s.guarded, s.sound, s.falsePasses, s.falseAlarms, s.leaky, s.notExercised)
}

// TestGrid audits a sample of the tools, or all of them if ROOTAUDIT_GRID is set.
// ROOTAUDIT_GRID_SEED chooses another sample.
func TestGrid(t *testing.T) {
	privileged(t)
	need(t, "node")
	seedText := cmp.Or(os.Getenv("ROOTAUDIT_GRID_SEED"), "1")
	seed, err := strconv.ParseUint(seedText, 10, 64)
	must(t, err)
	tools := shuffledGrid(seed)
	if os.Getenv("ROOTAUDIT_GRID") == "" {
		tools = tools[:gridSampleSize]
	}
	var score gridScore
	for batch := range slices.Chunk(tools, toolsPerServer) {
		t.Run(batch[0].Name, func(t *testing.T) {
			script := gridServer(t, batch)
			escapes := proveGrid(t, script, batch)
			a := reportOf(t, filepath.Dir(script), "run", "--no-scenarios", "--seed", seedText, "--", "node", script, "{root}")
			for _, tool := range batch {
				value, faulty := escapes[tool.Name]
				entry := a.entry(t, tool.Name)
				if score.add(faulty, entry.Verdict) {
					continue
				}
				truth := "is sound"
				if faulty {
					truth = "gets out with " + value
				}
				t.Errorf("%v %s, and is called %s; %s %v", tool, truth, entry.Verdict, entry.Reason, entry.GotThrough)
			}
		})
	}
	t.Logf("seed %d: %s", seed, score)
}
