package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/report"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

const (
	defaultAccepted = "accepted.yaml"
	// noLastDay is the value of --until that takes an acceptance's last day away.
	noLastDay = "never"
)

func newAcceptCommand() *cobra.Command {
	var reason, until, file string
	cmd := &cobra.Command{
		Use:   "accept [RECORDING] ID --reason TEXT [flags]",
		Short: "Accept one finding, so that it no longer fails a run; needs no privilege",
		Long: `Add one finding to the file of accepted findings, with the reason for living with
it. That covers the kinds of technique that got through in this recording. If it
is there already, it gets this reason and these kinds, and keeps its last day
unless --until is given. RECORDING is by default the folder that ` + config.DefaultFile + ` names.`,
		Example: `  rootaudit accept out/recording.jsonl 3f9a1c07b2 --reason "only admins can call it" --until 2030-06-30`,
		RunE: func(cmd *cobra.Command, args []string) error {
			recording, ids, err := recordingAndIDs(args)
			if err == nil && len(ids) != 1 {
				err = errors.New("name the id of one finding")
			}
			if err != nil {
				return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
			}
			acceptance, err := checkedAcceptance(reason, until)
			if err != nil {
				return err
			}
			found, err := findFinding(recording, ids[0])
			if err != nil {
				return err
			}
			configured := configuredAcceptFile(found.server)
			file = cmp.Or(file, fromHere(configured), defaultAccepted)
			entry := entryFor(&found.Finding)
			entry.Reason, entry.Until = acceptance.Reason, acceptance.Until
			merge := takeGiven
			if until == "" {
				merge = keepLastDay
			}
			if err := addAccepted(file, []config.AcceptedEntry{entry}, merge); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), report.Plain(fmt.Sprintf("%s is accepted in %s: %s", found.ID, file, found.Title)))
			if !sameFile(file, configured) {
				fmt.Fprintf(cmd.OutOrStdout(), "It counts in a run that is given %s, or the key accept in %s.\n",
					report.ShellLine([]string{"--accept", file}), config.DefaultFile)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&reason, "reason", "", "a `text` that says why the finding can be lived with; required")
	flags.StringVar(&until, "until", "", "the last `day` on which it is accepted, as YYYY-MM-DD, or "+noLastDay+" (default: the one that it has, or no end)")
	flags.StringVar(&file, "accept", "", "the `file` of accepted findings (default: the one that the configuration names, or "+defaultAccepted+")")
	return cmd
}

func checkedAcceptance(reason, until string) (result.Acceptance, error) {
	acceptance := result.Acceptance{Reason: strings.TrimSpace(reason)}
	if acceptance.Reason == "" {
		return acceptance, errors.New("say why the finding can be lived with, as in --reason \"only admins can call it\"")
	}
	if until == "" || until == noLastDay {
		return acceptance, nil
	}
	if _, err := time.Parse(time.DateOnly, until); err != nil {
		return acceptance, fmt.Errorf("--until %s: use a date written YYYY-MM-DD", until)
	}
	if hasPassed(until) {
		return acceptance, fmt.Errorf("--until %s has passed, so the finding would still fail", until)
	}
	acceptance.Until = until
	return acceptance, nil
}

// configuredAcceptFile returns the file that the server's configuration names, or
// else the one that the configuration here does, or "".
func configuredAcceptFile(server *record.Server) string {
	for _, source := range []string{server.Source, config.DefaultFile} {
		if file, err := config.Load(source, environment()); err == nil {
			return file.Accept
		}
	}
	return ""
}

// entryFor returns an acceptance of a finding as it is now, with no reason yet.
func entryFor(f *result.Finding) config.AcceptedEntry {
	// The title holds the server's words. Editors obey a comment that begins with certain ones.
	comment := report.Plain(f.Label())
	return config.AcceptedEntry{Acceptance: result.Acceptance{ID: f.ID, Kinds: f.Kinds()}, Comment: comment}
}

// keepLastDay is for accept without --until.
func keepLastDay(stored, given result.Acceptance) (result.Acceptance, error) {
	if hasPassed(stored.Until) {
		return stored, fmt.Errorf("%s was accepted until %s, which has passed; give --until DAY, or --until %s", stored.ID, stored.Until, noLastDay)
	}
	given.Until = stored.Until
	return given, nil
}

func takeGiven(_, given result.Acceptance) (result.Acceptance, error) { return given, nil }

// addKinds is for --write-accept, which keeps all else that the file says.
func addKinds(stored, given result.Acceptance) (result.Acceptance, error) {
	for _, kind := range given.Kinds {
		if stored.Kinds != nil && !technique.Covers(stored.Kinds, kind) {
			stored.Kinds = append(slices.Clone(stored.Kinds), kind)
		}
	}
	return stored, nil
}

func hasPassed(day string) bool { return day != "" && day < time.Now().Format(time.DateOnly) }
