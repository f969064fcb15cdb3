package export

// Shorten lets the conformance tests match a row to its track.
var Shorten = shorten
