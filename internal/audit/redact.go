package audit

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/redact"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/secret"
)

// LaunchOf returns all that the user gave to a server.
func LaunchOf(s config.Server) redact.Launch {
	// The reason for a skip may name a URL, and a token may be given in the place of its variable.
	texts := append(strings.Fields(s.Skipped), s.URL, s.BearerEnv)
	texts = append(texts, s.Setup...)
	for _, pair := range s.Env {
		if token, ok := strings.CutPrefix(pair, s.BearerEnv+"="); ok {
			texts = append(texts, "--token="+strings.TrimSpace(token))
		}
	}
	return redact.Launch{Command: s.Command, Dir: s.Cwd, Env: s.Env, Texts: texts, Known: slices.Concat(s.Secrets, credentialsSent(s))}
}

// credentialsSent returns the passwords and keys among the arguments that the user gave for any call.
func credentialsSent(s config.Server) (found []string) {
	for _, arguments := range s.Arguments {
		found = append(found, secret.InArguments(arguments)...)
	}
	for _, call := range s.Calls {
		found = append(found, secret.InArguments(call.With)...)
	}
	for _, script := range s.Scripts {
		for _, step := range script.Steps {
			found = append(found, secret.InArguments(step.With)...)
		}
	}
	return slices.DeleteFunc(found, placeholder.MatchString)
}

// placeholder matches a name that stands for a part of an earlier answer, and so is no secret itself.
var placeholder = regexp.MustCompile(`^\{\w+\}$`)

// launched has the command as it was before the audit changed any word of it.
func (t *target) launched() redact.Launch {
	launch := LaunchOf(t.Server)
	launch.Command = t.recorded.Command
	launch.Env = slices.Concat(launch.Env, t.replacedEnv)
	return launch
}

// redact cleans the recording. Where that changes a name or a path that the id of a
// finding is made from, the recording keeps the id.
func (t *target) redact() {
	// The server may quote a file that only a set-up command has read.
	withSetup := *t.recorded
	withSetup.Passes = append(slices.Clip(withSetup.Passes), &t.setupPass)
	t.redactor = redact.New(redact.Sources{Launch: t.launched(), Learned: t.learned, Layout: t.layout, Recorded: &withSetup})
	findings := t.auditor.options.Findings
	var before []result.Finding
	if findings != nil && t.redactor.MayChangeNames() {
		before = findings(t.recorded)
	}
	t.redactor.Server(t.recorded)
	// A name that the user chose is no secret, and replay finds the server by it.
	t.recorded.Name = cmp.Or(t.Name, t.recorded.Name)
	if len(before) > 0 {
		t.recorded.IDs = changedIDs(before, findings(t.recorded))
	}
}

// redacted cleans an error that may quote the server, once the recording has been redacted.
func (t *target) redacted(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(t.redactor.Text(err.Error()))
}

// changedIDs returns, for each id that only the redacted recording gives, the id that the
// same finding had before. A finding is known by its proof, which has not moved.
func changedIDs(before, after []result.Finding) map[string]string {
	sameID := func(a, b result.Finding) bool { return a.ID == b.ID }
	lost := lists.Missing(before, after, sameID)
	ids := map[string]string{}
	for _, f := range lists.Missing(after, before, sameID) {
		i := slices.IndexFunc(lost, func(old result.Finding) bool {
			sameProof := old.Proof.Session == f.Proof.Session && old.Proof.Step == f.Proof.Step
			return sameProof && old.Rule == f.Rule && old.Access == f.Access && old.Scenario == f.Scenario
		})
		if i >= 0 {
			ids[f.ID] = lost[i].ID
			lost = slices.Delete(lost, i, i+1)
		}
	}
	return ids
}
