package mop

// The census. It counts objects, or else only measures bytes.
//
// A counted object has a word before it, which points to its label. Nothing else does, so the label's finalizer
// runs when the collector frees the object. A finalizer on the object itself would keep any cycle alive.

import (
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Counting says which of the two runs this is.
var Counting = os.Getenv("MOP_CENSUS") == "objects"

type kind struct {
	tag          int32
	labelled     reflect.Type // Of a class: the word, then the object.
	strongFields []uintptr
	isArray      bool
	shared       *label // Of an array of primitives, which holds no pointer and takes the finalizer itself.
	madeByLength map[int64]uint64
	kept         atomic.Int64
}

type label struct{ kind *kind }

// shape is the canonical hash of a heap graph.
type shape struct {
	numbers   map[Ref]uint32
	objects   []Ref
	low, high uint32
}

var (
	census   sync.Mutex
	kinds    = map[int]*kind{}
	lines    []byte
	overhead atomic.Int64
	current  *shape
)

func write(word string, numbers ...uint64) {
	lines = append(lines, word...)
	for _, number := range numbers {
		lines = strconv.AppendUint(append(lines, ' '), number, 10)
	}
	lines = append(lines, '\n')
}

// Drive runs the program.
func Drive(workload Workload) {
	workload.Run()
	if Counting {
		return
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	workload.Run()
	runtime.ReadMemStats(&after)
	write("bytes", after.TotalAlloc-before.TotalAlloc)
}

// EventBegin does nothing here.
func EventBegin() int64 { return 0 }

// EventEnd does nothing here.
func EventEnd(begin int64) {}

// Overhead allows for what the support code allocates.
func Overhead(most int64) {
	if Counting {
		overhead.Add(most)
	}
}

func record(number int, tag int32, length int64, describe func(*kind)) *kind {
	census.Lock()
	defer census.Unlock()
	made := kinds[number]
	if made == nil {
		made = &kind{tag: tag, madeByLength: map[int64]uint64{}}
		describe(made)
		kinds[number] = made
	}
	made.madeByLength[length]++
	made.kept.Add(1)
	return made
}

func died(dead *label) { dead.kind.kept.Add(-1) }

func labelled(block Ref, made *kind) Ref {
	own := &label{made}
	runtime.SetFinalizer(own, died)
	*(**label)(block) = own
	return unsafe.Add(block, 8)
}

// Count makes an instance of the type that pointer would point to.
func Count(number int, tag int32, pointer any) Ref {
	made := record(number, tag, 0, func(class *kind) {
		body := reflect.TypeOf(pointer).Elem()
		class.labelled = reflect.StructOf([]reflect.StructField{
			{Name: "Label", Type: reflect.TypeOf(&label{})}, {Name: "Body", Type: body}})
		for index := 0; index < body.NumField(); index++ {
			if field := body.Field(index); field.Type.Kind() == reflect.UnsafePointer {
				class.strongFields = append(class.strongFields, field.Offset)
			}
		}
	})
	return labelled(reflect.New(made.labelled).UnsafePointer(), made)
}

// CountArray makes an array with elements of size bytes, or of references if that is 0.
func CountArray(number int, tag int32, length, size int64) Ref {
	if !Counting {
		if size == 0 {
			return NewArray(length)
		}
		return NewPrimitives(length, size)
	}
	made := record(number, tag, length, func(array *kind) {
		array.isArray = true
		if size > 0 {
			array.shared = &label{array}
		}
	})
	if size == 0 {
		words := make([]Ref, length+2)
		words[1] = Ref(&words[length+1])
		return labelled(Ref(&words[0]), made)
	}
	words := make([]int64, 1+primitiveWords(length, size))
	words[0], words[1] = int64(uintptr(Ref(made.shared))), length
	runtime.SetFinalizer(&words[0], func(*int64) { died(made.shared) })
	return Ref(&words[1])
}

func (walk *shape) add(word uint32) {
	walk.low = mix(walk.low + word + golden)
	walk.high = mix(walk.high + walk.low)
}

func (walk *shape) meet(object Ref) {
	if object != nil && walk.numbers[object] == 0 {
		walk.objects = append(walk.objects, object)
		walk.numbers[object] = uint32(len(walk.objects))
	}
	walk.add(walk.numbers[object])
}

func (walk *shape) visit(object Ref) {
	made := (*(**label)(unsafe.Add(object, -8))).kind
	walk.add(uint32(made.tag))
	if made.shared != nil {
		walk.add(uint32(*(*int64)(object)))
	} else if made.isArray {
		walk.add(uint32(lengthOf(object)))
		for _, element := range elements(object) {
			walk.meet(element)
		}
	}
	for _, offset := range made.strongFields {
		walk.meet(*(*Ref)(unsafe.Add(object, offset)))
	}
}

// ShapeBegin starts a checkpoint.
func ShapeBegin() {
	if Counting {
		census.Lock()
		current = &shape{numbers: map[Ref]uint32{}}
	}
}

// ShapeRoot adds a root to it.
func ShapeRoot(object Ref) {
	if Counting {
		current.meet(object)
	}
}

// ShapeEnd walks the heap.
func ShapeEnd(line uint64) {
	if !Counting {
		return
	}
	for next := 0; next < len(current.objects); next++ {
		current.visit(current.objects[next])
	}
	write("shape", line, uint64(len(current.objects)), uint64(current.high)<<32|uint64(current.low))
	current = nil
	census.Unlock()
}

// collect returns once the finalizers of all that is dead have run. They run in batches, in no order within one,
// so it takes a third sentinel to be sure of following the first collection's last batch.
func collect() {
	for round := 0; round < 3; round++ {
		done := make(chan struct{})
		runtime.SetFinalizer(&label{}, func(*label) { close(done) })
		runtime.GC()
		<-done
	}
}

// Report writes what was found.
func Report() {
	if Counting {
		collect()
		for number, made := range kinds {
			for length, count := range made.madeByLength {
				write("made", uint64(number), uint64(length), count)
			}
			write("kept", uint64(number), uint64(made.kept.Load()))
		}
		write("overhead", uint64(overhead.Load()))
		if release := strings.Split(runtime.Version(), "."); len(release) < 2 || release[1] >= "22" {
			write("layout", 8, 0, 8)
		}
	}
	if err := os.WriteFile(os.Getenv("MOP_CENSUS_FILE"), lines, 0o600); err != nil {
		panic(err)
	}
}
