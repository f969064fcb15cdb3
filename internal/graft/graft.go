// Package graft moves the events of one model.Builder into another.
//
// It is a door into package model that only this module can use. It owns
// nothing but the plan of a move: model sets [Move] when it is initialised.
package graft

// A Builder is a *model.Builder, which this package cannot name because model imports it.
type Builder interface {
	Len() int
	Size() int64
}

// A Track says what becomes of the events of one track.
type Track struct {
	// To is the track that they go to.
	To uint32
	// Place turns a tick into a time, and must keep times in order. It is nil for a
	// track that holds times already. Spans of model.TimingDuration keep their length.
	Place func(tick int64) int64
	// Moved says that Place takes the times of another clock. Measured spans become model.TimingDuration.
	Moved bool
}

// A Plan says how events change as they move.
type Plan struct {
	// Tracks is indexed by the track ids of the events that move.
	Tracks []Track
	// SpanOffset is added to the ids of spans and to the ends of flows.
	SpanOffset uint64
	// ProcessOffset is added to the processes of allocations.
	ProcessOffset uint32
}

// Move takes all spans, flows, counters, allocations and damage out of from, and
// appends them to into in their order. It takes over their memory and needs little more.
//
// No tracks or processes have been added to from, which may be used again afterwards.
// The tracks that the plan names have been added to into.
var Move func(into, from Builder, plan Plan)
