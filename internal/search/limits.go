package search

import "time"

// A job is a slice of work, so that no entry point keeps the others waiting.
const (
	controlsInJob = 8
	probesInJob   = 15
	// probesInRest is larger, since that tier takes one entry point at a time in any case.
	probesInRest = 32
	// firstWait is how long a first control may take before it is put off.
	firstWait = time.Second
	// An entry point is slow if its calls take this long on average.
	slowCall = 250 * time.Millisecond
	// Once manySlow are, a first control gets no longer than that, and those with a path go first.
	manySlow = 2
)

// A search ends after this many attempts in a row that bring nothing new.
const (
	missesAtFirst = 16
	// missesWithSetups is for the second search. The later ones skip the calls that brought nothing.
	missesWithSetups = 48
	missesInVariant  = 12
	// missesOnceFutile is for the variants of a call of which maxFruitless have taught nothing.
	missesOnceFutile = 2
	maxFruitless     = 150
)

// A search for a hopeless entry point ends after this many attempts, unless it gets further.
const (
	trialInVariant = 3
	trialInSearch  = 24
	// hopelessAfter is how many calls of an entry point must have led nowhere for that.
	hopelessAfter = 64
	// exhaustedAfter is how many must have, for it to get no more guesses.
	exhaustedAfter = 128
)

const (
	// maxSearches is how often the search for a first control begins.
	maxSearches = 5
	// maxSetups is how many calls are tried before one that does not work, and maxAlike how
	// many of those for no better reason than that they take the same things.
	maxSetups = 10
	maxAlike  = 5
	// maxUnlocks is how many calls are tried for making an entry point appear.
	maxUnlocks = 10
	// An enum with more values than manyValues may outlast the search for a first control, which
	// spends some of its missesAtFirst on other guesses.
	manyValues = 12
	// maxFlagPairs is how many requests share the pairs of flags.
	maxFlagPairs = 16
	// maxAloneInModes is how often an optional string is tried by itself under a flag, enum value
	// or branch, with no sign that it leads anywhere.
	maxAloneInModes = 256
	// maxLaterResources is how many fixed resources and guesses at templates are taken in
	// after the first listing, since those come and go with the files.
	maxLaterResources = 24
	// maxWordCalls is how many calls of an entry point try a word of the server's code, and
	// maxNamedInCode how many tools are tried that only its code names.
	maxWordCalls   = 64
	maxNamedInCode = 8
	// maxGrowingPlays is how often one control is played for better answers from the stand-in, and
	// maxServedPlays the same for an entry point. Once maxServedWaits were put off, it is played once.
	maxGrowingPlays = 64
	maxServedPlays  = 256
	maxServedWaits  = 4
	// servedWait is how long such a play may take, since a server may poll for ever.
	servedWait = 4 * time.Second
	// idleWait is how long a tool that seems to do nothing with its path is watched.
	idleWait = 4 * time.Second
	// maxPatience is the longest wait for work that comes after an answer.
	maxPatience = time.Second
)

// Work beyond these bounds is still wanted. So a bound can leave an entry point not exercised
// or the audit inconclusive, and can never make anything guarded.
const (
	maxEntries = 5000
	// maxVariants and maxControls are for the searches that start from one call.
	maxVariants = 400
	maxControls = 1500
	// maxCaptured is for the captured calls of one entry point.
	maxCaptured = 32
	// maxFixedFiles is for a whole server. Each costs a process.
	maxFixedFiles = 64
	// maxFixedExtra is the same for folders, files that were only looked for, and those of variants.
	maxFixedExtra = 16
	// An entry point is called no more once its unanswered calls have cost maxSilence. A
	// hang costs more than a crash, since it takes the whole timeout.
	maxSilence = 12
	crashCost  = 1
	hangCost   = 6
	// maxFailures is how often an entry point's controls may stop working for good.
	maxFailures = 3
)
