package driver

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
)

// A message is decoded several times on its way, by the transport and by us. So the long
// strings of an answer are set aside as it is read, and each is decoded only once.

const (
	longString = 16 << 10
	// standIn begins the string that stands for a long one. Its index follows.
	standIn = "\uFDD2long-string-"
)

// longStrings holds those of one message, still escaped and without their quotes.
type longStrings [][]byte

// setAside returns text with a stand-in for each long string.
func setAside(text []byte) (short []byte, long longStrings) {
	if len(text) < longString || bytes.Contains(text, []byte(standIn)) {
		return text, nil
	}
	copied := 0
	for at := 0; ; {
		opening := bytes.IndexByte(text[at:], '"')
		if opening < 0 {
			break
		}
		start := at + opening + 1
		end := endOfString(text, start)
		if end < 0 {
			break
		}
		if end-start >= longString {
			short = append(short, text[copied:start]...)
			short = append(short, standIn+strconv.Itoa(len(long))...)
			long = append(long, text[start:end])
			copied = end
		}
		at = end + 1
	}
	return append(short, text[copied:]...), long
}

// endOfString returns the offset of the quote that ends a string, or -1.
func endOfString(text []byte, start int) int {
	for at := start; ; at++ {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		backslashes := at - start - len(bytes.TrimRight(text[start:at], `\`))
		if backslashes%2 == 0 {
			return at
		}
	}
}

// text returns the string that value stands for, or else value itself.
func (l longStrings) text(value string) string {
	number, isStandIn := strings.CutPrefix(value, standIn)
	index, err := strconv.Atoi(number)
	if !isStandIn || err != nil || index < 0 || index >= len(l) {
		return value
	}
	plain, err := jsonparser.Unescape(l[index], nil)
	if err != nil {
		// What it says must still be searched for tokens.
		return string(l[index])
	}
	return string(plain)
}

// putBack returns JSON with the long strings in the place of their stand-ins.
func (l longStrings) putBack(short json.RawMessage) json.RawMessage {
	if len(l) == 0 {
		return short
	}
	var whole []byte
	for {
		before, rest, found := bytes.Cut(short, []byte(standIn))
		whole = append(whole, before...)
		if !found {
			return whole
		}
		short = bytes.TrimLeft(rest, "0123456789")
		if index, err := strconv.Atoi(string(rest[:len(rest)-len(short)])); err == nil && index < len(l) {
			whole = append(whole, l[index]...)
		}
	}
}
