// Package mop is what emitted code calls.
package mop

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"unsafe"
)

// Ref is any reference. The collector goes by the type that was allocated.
type Ref = unsafe.Pointer

const golden = 0x9e3779b9

// Tables holds tables.bin.
var Tables string

var parameters = map[string]bool{}

// Workload is a MOP program, as its driver sees it.
type Workload struct {
	main         func(*Thread)
	clearStatics func()
}

// Clear drops all that a run left: statics and latches.
func (workload Workload) Clear() {
	workload.clearStatics()
	closeLatches()
}

// Run runs the program from the start, until all its threads have ended.
func (workload Workload) Run() {
	workload.Clear()
	runAll(workload.main)
}

// Start hands the program to the driver.
func Start(main func(*Thread), clearStatics func()) {
	for _, argument := range os.Args[1:] {
		if name, _, _ := strings.Cut(argument, "="); !parameters[name] {
			refuse("the program has no param called " + name)
		}
	}
	Drive(Workload{main, clearStatics})
}

func refuse(message string) {
	os.Stderr.WriteString(message + "\n")
	os.Exit(2)
}

// Parameter gives the value of a param, which an argument NAME=VALUE of the process sets.
func Parameter(name string, value int64) int64 {
	parameters[name] = true
	for _, argument := range os.Args[1:] {
		if given, text, _ := strings.Cut(argument, "="); given == name {
			var err error
			if value, err = strconv.ParseInt(text, 10, 64); err != nil {
				refuse(argument + ": the value is not an integer")
			}
		}
	}
	return value
}

// NewArray makes an array of references. Its first word points to its last, which gives its length.
//
//go:noinline
func NewArray(length int64) Ref {
	words := make([]Ref, length+1)
	words[0] = Ref(&words[length])
	return Ref(&words[0])
}

// NewPrimitives makes an array of elements of size bytes. Its first word is its length.
//
//go:noinline
func NewPrimitives(length, size int64) Ref {
	words := make([]int64, primitiveWords(length, size))
	words[0] = length
	return Ref(&words[0])
}

func primitiveWords(length, size int64) int64 {
	if uint64(length) >= 1<<32 {
		panic("an array's length is out of range")
	}
	return 1 + (length*size+7)/8
}

func lengthOf(array Ref) int64 { return int64((uintptr(*(*Ref)(array)) - uintptr(array)) / 8) }

// At gives the place of an element.
func At(array Ref, index int64) *Ref {
	if uint64(index) >= uint64(lengthOf(array)) {
		panic("an index is out of range")
	}
	return (*Ref)(unsafe.Add(array, 8+8*index))
}

// Copy copies elements of size bytes, or references if that is 0.
func Copy(from Ref, fromIndex int64, to Ref, toIndex, count, size int64) {
	if size == 0 {
		copy(elements(to)[toIndex:][:count], elements(from)[fromIndex:][:count])
	} else {
		copy(bytesOf(to, size)[toIndex*size:][:count*size], bytesOf(from, size)[fromIndex*size:][:count*size])
	}
}

func elements(array Ref) []Ref { return unsafe.Slice((*Ref)(array), 1+lengthOf(array))[1:] }

func bytesOf(array Ref, size int64) []byte {
	return unsafe.Slice((*byte)(array), 8+*(*int64)(array)*size)[8:]
}

// Keep makes the object a root up to here.
func Keep(object Ref) { runtime.KeepAlive(object) }

// Replace keeps a local's old value a root until its new one is ready.
func Replace(old, fresh Ref) Ref {
	runtime.KeepAlive(old)
	return fresh
}

// Use reads the object.
func Use(object Ref) { _ = *(*byte)(object) }

// Weak gives what a weak field holds, which the collector does not follow.
func Weak(object Ref) uintptr { return uintptr(object) }

// Frame holds the reference locals of a split method.
func Frame(slots int) []Ref { return make([]Ref, slots) }

// Integers holds its integer locals.
func Integers(slots int) []int64 { return make([]int64, slots) }

// Leave gives its result.
func Leave(frame []Ref) Ref { return frame[0] }

// Divide takes a divisor that the compiler might refuse.
func Divide(dividend, divisor int64) int64 { return dividend / divisor }

// Remainder does likewise.
func Remainder(dividend, divisor int64) int64 { return dividend % divisor }

func mix(bits uint32) uint32 {
	bits = (bits ^ bits>>16) * 0x85ebca6b
	bits = (bits ^ bits>>13) * 0xc2b2ae35
	return bits ^ bits>>16
}

// Rand is a fixed hash of seed, from 0 to below limit.
func Rand(seed, limit int64) int64 {
	if limit <= 0 {
		panic("rand needs a positive range")
	}
	first := mix(uint32(seed) ^ mix(uint32(seed>>32)+golden))
	return (int64(mix(first+golden)>>11)<<32 | int64(first)) % limit
}

// Before says whether a Loop goes on.
func Before(index, end, step int64) bool {
	if step == 0 {
		panic("a Loop's step cannot be 0")
	}
	return step > 0 && index < end || step < 0 && index > end
}

// Advance gives a Loop's next index, which never wraps.
func Advance(index, end, step int64) int64 {
	if next := index + step; (next > index) == (step > 0) {
		return next
	}
	return end
}

// Work takes steps of xorshift, which never reaches 0, though no compiler knows it.
//
//go:noinline
func Work(steps int64) {
	bits := uint32(1)
	for ; steps > 0; steps-- {
		bits ^= bits << 13
		bits ^= bits >> 17
		bits ^= bits << 5
	}
	if bits == 0 {
		panic("unreachable")
	}
}

// Entry gives an entry of a table.
func Entry(table []int64, index int64) int64 { return table[index] }

// Stored gives an entry of a table in tables.bin.
//
//go:noinline
func Stored(offset, length, index int64) int64 {
	if uint64(index) >= uint64(length) {
		panic("an index is out of range")
	}
	b := Tables[8*(offset+index):][:8]
	return int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16 | int64(b[3])<<24 |
		int64(b[4])<<32 | int64(b[5])<<40 | int64(b[6])<<48 | int64(b[7])<<56
}
