package model

import "github.com/tracemend/tracemend/internal/job"

// The arguments from which a summary works out the verdict on a job. The first
// group describes a call, on a span of CategoryCollective or on a report about one.
const (
	ArgCommunicator = "communicator" // text that is the same on all its ranks
	ArgGroupRank    = "group_rank"   // the rank within the communicator
	ArgGroupSize    = "group_size"
	ArgSequence     = "sequence"      // the call's place among those of its communicator
	ArgSequenceFrom = "sequence_from" // one of the Sequence constants
	ArgCount        = "count"         // of elements
	ArgShape        = "shape"
	ArgDataType     = "data_type"
	ArgReduction    = "reduction"
	ArgRoot         = "root"
	ArgSecond       = "logged_second" // when a call with no usable time was logged, on any one clock

	ArgSays      = "says" // makes a span a report; one of the Says constants
	ArgOperation = "operation"
	ArgEnqueued  = "last_enqueued"
	ArgCompleted = "last_completed"
	ArgNamed     = "names_ranks" // the ranks within the communicator that it finds absent or at odds, as "2, 5"
	ArgExitCode  = "exit_code"   // negative for a signal
	// ArgMayRestart marks an exit after which the launcher may start the job again.
	ArgMayRestart = "may_restart"
)

// The values of ArgSequenceFrom.
const (
	SequenceCounted   = string(job.Counted)   // its process's calls were counted from the communicator's start
	SequenceConfirmed = string(job.Confirmed) // so they were, and a counter of the library shows that none is missing
	SequenceAssumed   = string(job.Assumed)   // the start is not in the log, so a counter of the library stands in
	SequenceLogged    = string(job.Logged)    // the line gives it, but the communicator is inferred
)

// The values of ArgSays.
const (
	SaysTimeout   = string(job.Timeout)   // it gave up waiting for other ranks
	SaysLost      = string(job.Lost)      // its connection to another rank failed
	SaysMismatch  = string(job.Mismatch)  // ranks disagree
	SaysProgress  = string(job.Progress)  // how far it has come in the default group, when another rank timed out
	SaysAbsent    = string(job.Absent)    // the named ranks did not join
	SaysFailure   = string(job.Failure)   // the library failed in this process
	SaysWarning   = string(job.Warning)   // the library warns, and may go on
	SaysUnwinding = string(job.Unwinding) // an error is on its way to the caller
	SaysArrived   = string(job.Arrived)   // it has begun to set up a communicator, and waits for the others
	SaysMet       = string(job.Met)       // it has begun to set up a communicator, which the others may have too
	SaysReady     = string(job.Ready)     // a communicator is set up
	SaysClosed    = string(job.Closed)    // a communicator was destroyed or aborted
	SaysStopped   = string(job.Stopped)   // its launcher stopped it
	SaysExited    = string(job.Exited)    // it ended, and not at its launcher's bidding
)

// DefaultGroup is the ArgCommunicator of reports about the group that holds all of a job's ranks, in their order.
const DefaultGroup = job.DefaultGroup
