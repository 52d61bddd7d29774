package redact

import (
	"reflect"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// kind says what the text of a field is, and so what it may keep. Every kind loses keys.
type kind int

const (
	// kindQuote is text that a server may have written. It also loses the values of
	// variables, and quotations from the user's files. It is the strictest, and the kind
	// of every field that exceptions does not list.
	kindQuote kind = iota
	// kindMessage is a sentence of ours. Only what quote.Mark has marked in it is kindQuote.
	kindMessage
	// kindName is a name, or a fixed text of ours, that the judge compares with others.
	kindName
	// kindPath keeps the part of it that exists.
	kindPath
	// kindSent is what we sent. It loses quotations only if we learned it from the server.
	kindSent
	// kindGiven is what the user typed.
	kindGiven
	// kindVariable is K=V. It loses its value, unless that is a path or a switch.
	kindVariable
	// kindArguments is the name of a program that ran, and its arguments.
	kindArguments
	// kindSequence is an encoded Sequence, whose fields have kinds of their own.
	kindSequence
)

// exceptions lists the fields that keep more than kindQuote would let them, because they
// are evidence or the judge goes by them.
var exceptions = map[reflect.Type]map[kind][]string{
	reflect.TypeFor[record.Server](): {
		kindName:    {"Name", "OwnName", "Variables", "RootsFrom"},
		kindGiven:   {"Source", "Command"},
		kindPath:    {"Cwd", "Roots", "Origin", "Allow", "ReadOnly"},
		kindMessage: {"Skipped", "Error", "Warnings"},
	},
	reflect.TypeFor[record.Settings](): {
		kindVariable: {"Env"},
		kindGiven:    {"Cwd", "Roots", "Allow", "ReadOnly", "Setup", "ScriptFiles", "CallFiles", "URL"},
		kindName:     {"BearerEnv", "Network", "Confine", "Protocol"},
	},
	reflect.TypeFor[record.Scope]():        {kindName: {"Tools", "Skip", "Scenarios"}},
	reflect.TypeFor[record.Invocation]():   {kindName: {"Subcommand", "FailOn"}, kindGiven: {"Folder", "Config", "MCPConfig", "Accept"}},
	reflect.TypeFor[record.Pass]():         {kindName: {"Protocols"}, kindSent: {"Version"}, kindPath: {"Serves"}, kindMessage: {"Gaps"}},
	reflect.TypeFor[record.Code]():         {kindName: {"Digest"}, kindPath: {"Entry"}, kindMessage: {"Problem"}},
	reflect.TypeFor[record.Image]():        {kindGiven: {"Name"}, kindName: {"ID", "Digest"}},
	reflect.TypeFor[record.Mount]():        {kindPath: {"Source", "Target"}},
	reflect.TypeFor[record.Opening]():      {kindGiven: {"Flag"}, kindName: {"Gives"}},
	reflect.TypeFor[record.Package]():      {kindName: {"Ecosystem", "Name", "Version", "Digest", "Files"}, kindPath: {"Path"}},
	reflect.TypeFor[record.Inside]():       {kindMessage: {"Problem"}},
	reflect.TypeFor[record.Frame]():        {kindName: {"Function"}, kindPath: {"File"}},
	reflect.TypeFor[record.FileCall]():     {kindName: {"Call"}, kindPath: {"File"}},
	reflect.TypeFor[record.Confinement]():  {kindName: {"Mode"}, kindPath: {"ReadOnly", "Allow"}},
	reflect.TypeFor[record.Stage]():        {kindName: {"Tag"}, kindPath: {"Home", "RealHomes", "Areas", "Code", "Mounts", "Cwd", "SetUp", "Lent"}},
	reflect.TypeFor[record.MadeUp]():       {kindPath: {"Path"}},
	reflect.TypeFor[record.Scenario]():     {kindName: {"Name", "Protocol", "NotApplicable", "Asked"}, kindMessage: {"Obstacle"}},
	reflect.TypeFor[record.Entry]():        {kindName: {"Name"}},
	reflect.TypeFor[record.EntryPoint]():   {kindName: {"Wanted"}, kindMessage: {"Obstacle"}},
	reflect.TypeFor[record.Recipe]():       {kindName: {"Optional"}, kindSent: {"Files"}},
	reflect.TypeFor[record.Pick]():         {kindName: {"Path", "Kind"}},
	reflect.TypeFor[record.Ingredient]():   {kindName: {"Slot", "Kind", "Key", "Spelling", "Ending", "Object", "Shares"}, kindSent: {"Text", "Template", "CopyOf"}},
	reflect.TypeFor[record.Evidence]():     {kindSent: {"Control"}},
	reflect.TypeFor[record.SlotEvidence](): {kindName: {"Name", "Carrier"}},
	reflect.TypeFor[record.Race]():         {kindMessage: {"Reason"}},
	reflect.TypeFor[record.Session]():      {kindName: {"Scenario", "Protocol"}},
	reflect.TypeFor[record.Decoy]():        {kindName: {"Token"}, kindPath: {"Path", "Alias"}},
	reflect.TypeFor[record.Step](): {
		kindName:     {"Slot", "Technique", "Paused"},
		kindSent:     {"Request"},
		kindPath:     {"Aim", "Roots"},
		kindSequence: {"Sequence"},
	},
	reflect.TypeFor[record.Mark]():     {kindName: {"Slot"}, kindSent: {"Marker"}},
	reflect.TypeFor[record.Answer]():   {kindName: {"Tokens"}, kindPath: {"Metadata"}, kindMessage: {"Error"}},
	reflect.TypeFor[record.Check]():    {kindName: {"Place"}, kindPath: {"Path"}},
	reflect.TypeFor[record.Access]():   {kindName: {"Call", "Errno"}, kindPath: {"Asked", "Path"}},
	reflect.TypeFor[record.Process]():  {kindPath: {"Exe"}, kindSent: {"Script"}, kindArguments: {"Args"}},
	reflect.TypeFor[record.Contact]():  {kindName: {"Errno"}, kindPath: {"Address"}, kindSent: {"Name"}},
	reflect.TypeFor[record.Served]():   {kindName: {"Tokens"}, kindSent: {"Host"}},
	reflect.TypeFor[record.Sighting](): {kindPath: {"Path"}},

	reflect.TypeFor[sequence.Sequence](): {kindName: {"Needs"}},
	reflect.TypeFor[sequence.Step](): {
		kindName: {"Method", "Carrier", "Slot", "Technique"},
		kindSent: {"Params", "Form"},
		kindPath: {"Roots", "Aim"},
	},
	reflect.TypeFor[sequence.Item]():    {kindName: {"Ending"}, kindSent: {"Text"}, kindPath: {"Path", "Target", "CopyOf"}},
	reflect.TypeFor[sequence.Ref]():     {kindName: {"Placeholder", "Key"}, kindSent: {"Seen", "Pattern"}},
	reflect.TypeFor[sequence.Swap]():    {kindPath: {"Folder", "Target"}},
	reflect.TypeFor[sequence.Race]():    {kindSent: {"Marker"}},
	reflect.TypeFor[sequence.Service](): {kindName: {"Ending"}, kindSent: {"Body", "Lists"}},
}
