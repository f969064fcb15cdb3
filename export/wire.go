package export

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// Tags of the fields that events use; the schema is in package proto.
const (
	varint  = uint64(protowire.VarintType)
	fixed64 = uint64(protowire.Fixed64Type)
	nested  = uint64(protowire.BytesType)

	tagPacket = 1<<3 | nested

	tagClock      = 58<<3 | varint
	tagTimestamp  = 8<<3 | varint
	tagSequence   = 10<<3 | varint
	tagEvent      = 11<<3 | nested
	tagInterned   = 12<<3 | nested
	tagCompressed = 50<<3 | nested

	tagCategory   = 3<<3 | varint
	tagAnnotation = 4<<3 | nested
	tagType       = 9<<3 | varint
	tagName       = 10<<3 | varint
	tagTrack      = 11<<3 | varint
	tagCounter    = 30<<3 | varint
	tagFlowOut    = 47<<3 | fixed64
	tagFlowIn     = 48<<3 | fixed64

	tagArgName   = 1<<3 | varint
	tagArgBool   = 2<<3 | varint
	tagArgInt    = 4<<3 | varint
	tagArgDouble = 5<<3 | fixed64
	tagArgText   = 6<<3 | nested
	tagArgWord   = 17<<3 | varint

	tagCategories = 1<<3 | nested
	tagNames      = 2<<3 | nested
	tagArgNames   = 3<<3 | nested
	tagWords      = 29<<3 | nested
	tagEntryID    = 1<<3 | varint
	tagEntryText  = 2<<3 | nested
)

func appendField(b []byte, tag, v uint64) []byte {
	if tag|v < 0x80 {
		return append(b, byte(tag), byte(v))
	}
	return binary.AppendUvarint(binary.AppendUvarint(b, tag), v)
}

func appendText(b []byte, tag uint64, s string) []byte {
	return append(appendField(b, tag, uint64(len(s))), s...)
}

// openField starts a nested message, with one byte kept for its length.
// It returns where the contents begin, for closeField.
func openField(b []byte, tag uint64) ([]byte, int) {
	b = append(binary.AppendUvarint(b, tag), 0)
	return b, len(b)
}

func closeField(b []byte, start int) []byte {
	n := len(b) - start
	if n >= 0x80 {
		return widenField(b, start)
	}
	b[start-1] = byte(n)
	return b
}

func widenField(b []byte, start int) []byte {
	n := len(b) - start
	more := protowire.SizeVarint(uint64(n)) - 1
	b = append(b, make([]byte, more)...)
	copy(b[start+more:], b[start:])
	binary.PutUvarint(b[start-1:], uint64(n))
	return b
}
