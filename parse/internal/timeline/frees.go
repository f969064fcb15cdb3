package timeline

// HIP waits for all the work of a GPU before it frees memory that was allocated
// on that GPU. It does not wait for a null pointer or for memory from a pool, so
// only an allocation that the log shows makes a free into a proof.

// A home is the GPU that was current when memory was allocated outside any pool.
type home struct {
	gpu  int
	line int64
}

// noteHome takes the call c, which has just allocated the memory at address.
func (t *Timeline) noteHome(c *call, address uint64) {
	p, e := c.th.p, &c.effect
	freeWillWait := e.Stream && !e.Pooled // only HIP has streams
	if !freeWillWait || address == 0 {
		delete(p.homes, address)
		return
	}
	gpu, _ := c.th.gpuOf()
	remember(&p.homes, address, home{*gpu, t.line})
}

// proveByFree ends the work that the call c waited for before it freed memory.
func (t *Timeline) proveByFree(c *call) {
	p, e := c.th.p, &c.effect
	at, known := p.homes[e.Address]
	if !known || at.line > c.line { // a later allocation at the same address is another thread's
		return
	}
	delete(p.homes, e.Address)
	if !e.Blocking {
		return
	}
	if e.Queue == DefaultQueue {
		t.prove(p, target{q: p.queues[queueKey{DefaultQueue, uint64(at.gpu)}], upTo: c.horizon})
		return
	}
	p.accounted, p.accountedAt = true, p.w.lost
	t.targets = p.workOn(t.targets[:0], at.gpu, c.horizon)
	for _, on := range t.targets {
		t.prove(p, on)
	}
}
