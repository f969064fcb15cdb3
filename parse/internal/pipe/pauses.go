package pipe

import (
	"errors"
	"time"
)

// ErrPause is no failure. It says that what has been read should be dealt with, since more is slow to come. Reading goes on after it.
var ErrPause = errors.New("the pipe has gone quiet")

// busyBytes is how much a stream must give within its delay to count as busy. It fills the largest chunk.
const busyBytes = 256 << 10

// pauses decides when a reader returns ErrPause: once, after bytes that have waited for the delay.
type pauses struct {
	delay   time.Duration // 0 for never
	waiting bool          // bytes have come since the last pause
	since   time.Time     // when the first of them came
	bytes   int
}

func (p *pauses) saw(bytes int) {
	if bytes == 0 {
		return
	}
	p.bytes += bytes
	if !p.waiting || p.bytes >= busyBytes {
		p.waiting, p.since, p.bytes = true, time.Now(), 0
	}
}

// due returns a channel that tells when a pause is due, or nil if none will be.
func (p *pauses) due() <-chan time.Time {
	if p.delay == 0 || !p.waiting {
		return nil
	}
	return time.After(p.delay - time.Since(p.since))
}

// PauseAfter makes r return ErrPause when bytes have waited for a delay, counting those read so far. 0 turns that off.
func (r *Reader) PauseAfter(delay time.Duration) {
	r.pauses.delay = delay
	r.pauses.waiting = !r.pauses.since.IsZero()
}
