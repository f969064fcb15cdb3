package model

// ArgGPU names the argument that tells GPUs apart in a process that uses several. Unfinished
// work has the number of its GPU there, and so does an open call that waits for one GPU alone.
const ArgGPU = "gpu"

// gpuOf returns the ArgGPU of a span, or "".
func gpuOf(s *Span) string {
	for _, a := range s.Extra {
		if a.Name == ArgGPU {
			return a.Value()
		}
	}
	return ""
}

// onAnotherGPU reports whether a and b are known to be on different GPUs.
func (a *sighting) onAnotherGPU(b *sighting) bool {
	return a.gpu != "" && b.gpu != "" && a.gpu != b.gpu
}
