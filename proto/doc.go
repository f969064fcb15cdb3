// Package proto holds Go bindings for the part of Perfetto's trace schema that
// tracemend writes. Programs can use them to decode its output.
package proto

//go:generate go -C ../tools run ./protogen ../proto/tracemend_perfetto.proto
