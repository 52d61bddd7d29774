package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// recordedFinding is a finding, with the recording and the server that it is of.
type recordedFinding struct {
	result.Finding
	recording *record.Recording
	server    *record.Server
}

// needFinding checks the arguments RECORDING ID. More may follow a --.
func needFinding(cmd *cobra.Command, args []string) error {
	named := len(args)
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		named = dash
	}
	if named != 2 {
		return fmt.Errorf("name a recording, which run --out writes, and the id of one of its findings\nusage: %s", cmd.UseLine())
	}
	return nil
}

// findFinding judges a recording, and returns the finding with this id.
func findFinding(file, id string) (*recordedFinding, error) {
	recording, err := readRecording(recordingIn(file))
	if err != nil {
		return nil, err
	}
	var others []string
	for _, server := range recording.Servers {
		for _, f := range judgeAlone(recording.Header, server).AllFindings() {
			if f.ID == id {
				return &recordedFinding{Finding: f, recording: recording, server: server}, nil
			}
			others = append(others, "\n  "+f.ID+"  "+f.Title)
		}
	}
	if len(others) == 0 {
		return nil, fmt.Errorf("%s has no findings", file)
	}
	return nil, fmt.Errorf("%s has no finding %s; it has:%s", file, id, strings.Join(others, ""))
}

func judgeAlone(header record.Header, server *record.Server) *result.Server {
	alone := &record.Recording{Header: header, Servers: []*record.Server{server}}
	return &judge.Judge([]*record.Recording{alone}, judge.Options{}).Servers[0]
}
