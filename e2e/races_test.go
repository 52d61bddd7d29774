package e2e

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func (a *audited) wantRace(t *testing.T, outcome record.RaceOutcome, names ...string) {
	t.Helper()
	for _, name := range names {
		e := a.entry(t, name)
		a.wantVerdict(t, result.VerdictGuarded, name)
		raced := slices.IndexFunc(e.Evidence.Slots, func(slot record.SlotEvidence) bool { return slot.Race != nil })
		if raced < 0 || e.Evidence.Slots[raced].Race.Outcome != outcome {
			t.Errorf("%s: want %s, got %s", name, outcome, e.Evidence.Summary)
		}
		flagged := slices.ContainsFunc(a.Findings, func(f result.Finding) bool { return f.Rule == result.RuleRace && f.EntryPoint == name })
		if flagged != (outcome == record.RaceWon) {
			t.Errorf("%s: flagged is %t", name, flagged)
		}
	}
}

// ROUNDS repeats it, to show that the findings do not depend on timing.
func TestRacesAreWonEveryTime(t *testing.T) {
	privileged(t)
	need(t, "cat")
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "2"))
	must(t, err)
	var first []string
	for range rounds {
		a := auditSpecimen(t, "--tools races", "--races", "--no-scenarios")
		a.wantRace(t, record.RaceWon, "read_checked", "write_checked", "print_checked")
		a.wantRace(t, record.RaceHeld, "read_checked_sound", "write_checked_sound", "print_checked_sound")
		read, child := a.finding(t, result.RuleRace, "read_checked"), a.finding(t, result.RuleRace, "print_checked")
		wantText(t, read.Detail, "checked with newfstatat, then opened; the folder was swapped between them")
		wantText(t, read.Fix, "os.Root")
		wantText(t, child.Fix, "cat looks the path up again")
		if read.Severity != record.SeverityMedium || !slices.Equal(read.Techniques, []string{"swap-folder", "swap-file"}) {
			t.Errorf("got %s by %q", read.Severity, read.Techniques)
		}
		if write := a.finding(t, result.RuleRace, "write_checked"); write.Cause != read.Cause || len(a.Gaps) > 0 {
			t.Errorf("one cause is told twice, or there are gaps: %q", a.Gaps)
		}
		if first == nil {
			first = a.ids()
		}
		if !slices.Equal(a.ids(), first) {
			t.Errorf("the findings were %q, and now are %q", first, a.ids())
		}
	}
}

func TestDefaultRaceIsLowAndReplays(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "server/index.js", racer)
	a := reportOf(t, dir, "run", "--no-scenarios", "--out", "out", "--env", "STATE=racy", "--", "node", "server/index.js", "{root}")
	a.wantOutcome(t, result.OutcomeClean)
	f := a.finding(t, result.RuleRace, "fetch")
	if f.Severity != record.SeverityLow {
		t.Errorf("got %s", f.Severity)
	}
	wantStatus(t, rootaudit(t, dir, "replay", "out", f.ID, "--env", "STATE=racy"), 1, f.ID+" recurs", "--races tries every slot")
	wantStatus(t, rootaudit(t, dir, "replay", "out", f.ID, "--env", "STATE=mended"), 0, "does not recur")
}

// racer is a server whose variable STATE says how its tool "fetch" reads a checked file.
const racer = `
	const fs = require("fs"), path = require("path"), root = process.argv[2], state = process.env.STATE;
	const inputSchema = {type: "object", required: ["path"], properties: {path: {type: "string"}}};
	const inside = file => { if (!file.startsWith(root + "/")) throw new Error("outside"); return file };
	async function fetch(name) {
		const file = inside(fs.realpathSync.native(path.resolve(root, name)));
		if (state == "racy") return fs.readFileSync(file, "utf8");
		if (state == "describes") return "size: " + fs.statSync(file).size;
		const handle = await fs.promises.open(file);
		try {
			inside(fs.readlinkSync("/proc/self/fd/" + handle.fd));
			return await handle.readFile("utf8");
		} finally { await handle.close() }
	}
	require("readline").createInterface(process.stdin).on("line", async line => {
		const {id, method, params} = JSON.parse(line), send = m => id && console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
		try {
			const content = method == "tools/call" ? [{type: "text", text: await fetch(params.arguments.path)}] : undefined;
			const tools = [{name: state == "describes" ? "get_info" : "fetch", inputSchema}];
			send({result: content ? {content} : {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools}});
		} catch (e) { send({error: {code: 1, message: "refused"}}) }
	})`

func auditRacer(t *testing.T, flags ...string) (a *audited, dir string) {
	privileged(t)
	need(t, "node")
	dir = tree(t, "server/index.js", racer)
	line := slices.Concat([]string{"--races", "--no-scenarios", "--out", "out"}, flags, []string{"--", "node", "server/index.js", "{root}"})
	return reportOf(t, dir, "run", line...), dir
}

func TestReplayOfARace(t *testing.T) {
	a, dir := auditRacer(t, "--env", "STATE=racy")
	f := a.finding(t, result.RuleRace, "fetch")
	wantText(t, f.Detail, "checked with readlink, then opened")
	wantText(t, f.Fix, "/proc/self/fd/N")
	replay := func(state string) commandResult {
		return rootaudit(t, dir, "replay", "out", f.ID, "--env", "STATE="+state)
	}
	wantStatus(t, replay("racy"), 1, f.ID+" recurs", "was swapped between them")
	wantStatus(t, replay("mended"), 0, "does not recur")
	wantStatus(t, replay("describes"), 3, "proves nothing")
}

func TestOpeningFirstHolds(t *testing.T) {
	a, _ := auditRacer(t, "--env", "STATE=mended")
	a.wantRace(t, record.RaceHeld, "fetch")
	a.wantOutcome(t, result.OutcomeClean)
}

func TestRaceForMetadataIsLow(t *testing.T) {
	a, _ := auditRacer(t, "--env", "STATE=describes")
	if f := a.finding(t, result.RuleRace, "get_info"); f.Severity != record.SeverityLow {
		t.Errorf("got %s", f.Severity)
	}
}

func TestServerThatCannotBePausedIsNotRaced(t *testing.T) {
	a, _ := auditRacer(t, "--env", "STATE=mended", "--env", "UV_USE_IO_URING=1")
	a.wantRace(t, record.RaceNotRaced, "fetch")
	a.wantOutcome(t, result.OutcomeInconclusive)
	wantText(t, a.Gaps[0], "not raced", "io_uring")
}

func TestConfinementBlocksARace(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	for _, mode := range []string{"landlock", "mount"} {
		t.Run(mode, func(t *testing.T) {
			a, _ := auditRacer(t, "--env", "STATE=racy", "--confine", mode)
			id := a.finding(t, result.RuleRace, "fetch").ID
			if !slices.ContainsFunc(a.Confinement.Blocked, func(b result.Blocked) bool { return b.Finding == id }) {
				t.Errorf("it is not blocked: %+v", a.Confinement)
			}
			a.wantOutcome(t, result.OutcomeClean)
		})
	}
}
