package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/report"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/source"
	"github.com/rootaudit/rootaudit/record"
)

const defaultFailOn = "medium"

var failOnWords = []string{"high", "medium", "low", "never"}

// outputFlags say how a recording is judged and reported.
type outputFlags struct {
	format, out         string
	accept, writeAccept string
	verbose, openOnly   bool
	judging             judge.Options
	// acceptIsSetting is set if a file named accept, and no flag did.
	acceptIsSetting bool
	// against is an earlier run to compare with.
	against []*record.Recording
	// judgesAgain is set for a command that reads recordings, and so removes and writes none.
	judgesAgain bool
	// folder is that of out, once it is claimed.
	folder *outFolder
}

func (f *outputFlags) add(cmd *cobra.Command) {
	f.format, f.judging.FailOn = "table", defaultFailOn
	choiceFlag(cmd, &f.format, "format", "what goes to stdout", "table", "json", "sarif", "junit", "markdown", "html")
	choiceFlag(cmd, &f.judging.FailOn, "fail-on", "the least severity that exits 1", failOnWords...)
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", f.out, "also write every report, and an audit's recording, to this `directory`")
	flags.StringVar(&f.accept, "accept", f.accept, "read the accepted findings from this `file`")
	flags.StringVar(&f.writeAccept, "write-accept", "", "add this run's findings to this `file` of accepted ones")
	flags.BoolVar(&f.openOnly, "sarif-open-only", false, "leave accepted and blocked findings out of SARIF, as GitHub needs")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list every path touched, and shorten nothing")
}

// take uses a file's settings where no flag was given.
func (f *outputFlags) take(cmd *cobra.Command, file *config.File) {
	for name, setting := range map[string]struct {
		flag *string
		file string
	}{
		"format": {&f.format, file.Format}, "fail-on": {&f.judging.FailOn, file.FailOn}, "out": {&f.out, file.Out},
		"accept": {&f.accept, file.Accept}, "write-accept": {&f.writeAccept, file.WriteAccept},
	} {
		if !cmd.Flags().Changed(name) {
			*setting.flag = cmp.Or(setting.file, *setting.flag)
		}
	}
	f.verbose = f.verbose || (file.Verbose && !cmd.Flags().Changed("verbose"))
	f.openOnly = f.openOnly || (file.OpenOnly && !cmd.Flags().Changed("sarif-open-only"))
	f.acceptIsSetting = !cmd.Flags().Changed("accept")
}

// prepare finds out now what would otherwise fail after the audit.
func (f *outputFlags) prepare() (err error) {
	f.judging.Today = time.Now().Format(time.DateOnly)
	if f.judging.Accepted, err = loadAccepted(f.accept, f.acceptIsSetting || samePath(f.accept, f.writeAccept)); err != nil {
		return err
	}
	if f.writeAccept != "" {
		file, err := acceptedFileAt(f.writeAccept)
		if err != nil {
			return err
		}
		// An empty one may be that of another command, which is just writing it.
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			if _, err := config.LoadAccepted(file); err != nil {
				return err
			}
		}
		if err := makeFolder(filepath.Dir(file)); err != nil {
			return err
		}
	}
	if f.out == "" {
		return nil
	}
	if err := makeOutFolder(f.out); err != nil {
		return err
	}
	return f.claim(f.out)
}

// finish judges, writes every output, and returns the exit status. If an output
// fails, no report stays in the folder, since it would tell of another exit status.
func (f *outputFlags) finish(recordings []*record.Recording) error {
	signal.Ignore(syscall.SIGPIPE)
	var errs []error
	if f.folder != nil && !f.judgesAgain {
		f.judging.Files = []string{filepath.Join(fromHere(f.out), recordingFile.Name)}
		errs = append(errs, f.folder.write(recordingFile, func(w io.Writer) error { return record.Write(w, recordings[0]) }))
	}
	judged := judge.Judge(recordings, f.judging)
	if f.against != nil {
		judged.Changes = result.Compare(judge.Judge(f.against, f.judging), judged)
	}
	source.Locate(judged, repository())
	options := report.Options{Verbose: f.verbose, OpenOnly: f.openOnly}
	if f.folder != nil {
		for _, file := range report.Files {
			errs = append(errs, f.folder.write(file, func(w io.Writer) error { return report.Render(w, file.Format, judged, options) }))
		}
	}
	if f.writeAccept != "" {
		errs = append(errs, f.acceptAll(judged))
	}
	if err := report.Render(os.Stdout, report.Format(f.format), judged, forStdout(options)); !errors.Is(err, syscall.EPIPE) {
		errs = append(errs, err)
	}
	for _, s := range judged.Servers {
		if s.Error != "" && (f.format != "table" || !stdoutIsSeen()) {
			complain(fmt.Errorf("%s: %s", s.Name, s.Error))
		}
	}
	if errors.Join(errs...) != nil && f.folder != nil {
		for _, file := range report.Files {
			errs = append(errs, f.folder.remove(file))
		}
	}
	return cmp.Or(errors.Join(errs...), error(exitStatus(judged.Outcome.ExitStatus())))
}

// stdoutIsSeen reports whether whoever reads our errors has also read the table, which
// has them too.
func stdoutIsSeen() bool {
	stdout, _ := os.Stdout.Stat() // SameFile is false for a stream that is closed.
	stderr, _ := os.Stderr.Stat()
	return columns(os.Stdout) > 0 || os.SameFile(stdout, stderr)
}

func (f *outputFlags) acceptAll(judged *result.Result) error {
	var entries []config.AcceptedEntry
	for i := range judged.Servers {
		for _, finding := range judged.Servers[i].AllFindings() {
			if finding.Severity != record.SeverityNote { // a note fails nothing
				entries = append(entries, entryFor(&finding))
			}
		}
	}
	return addAccepted(f.writeAccept, entries, addKinds)
}

// repository returns the top of the one that we run in, or else the current directory.
func repository() string {
	cwd, _ := os.Getwd() // without one, reports name no source file
	for dir := cwd; len(dir) > 1; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return cwd
}
