package parse

// InStretches has every file of drawings surveyed, and read for a split in stretches of so many spans.
func InStretches(spans int) Option {
	return func(c *config) { c.stretching = stretching{spans: spans} }
}
