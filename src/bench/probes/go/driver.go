package mop

// The probe of `heapwright bench`. Its pauses come from GODEBUG=gctrace=1.

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var (
	probeEpoch  = time.Now()
	probeEvents = mapEvents()
	probeCount  int64
	probeWanted int64
)

func checked[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mapEvents() []float64 {
	path := os.Getenv("HEAPWRIGHT_EVENTS")
	if path == "" {
		return nil
	}
	file := checked(os.OpenFile(path, os.O_RDWR, 0))
	size := int(checked(file.Stat()).Size())
	bytes := checked(syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
	return unsafe.Slice((*float64)(unsafe.Pointer(&bytes[0])), size/8)
}

// limitGuard stands in for a hard limit, since GOMEMLIMIT is soft. Nothing refers to it, so its finalizer runs
// after each cycle.
type limitGuard struct {
	limit uint64
	live  []metrics.Sample
}

func (guard *limitGuard) check() {
	metrics.Read(guard.live)
	if live := guard.live[0].Value; live.Kind() == metrics.KindUint64 && live.Uint64() > guard.limit {
		fmt.Fprintf(os.Stderr, "out of memory: %d bytes are live\n", live.Uint64())
		os.Exit(3)
	}
	runtime.SetFinalizer(guard, (*limitGuard).check)
}

// readCounters gives the runtime's running totals, by the names of their measures.
func readCounters() map[string]float64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory) // It also waits until the last cycle's line of the trace is out.
	counters := map[string]float64{
		"pause_counter_ms":  float64(memory.PauseTotalNs) / 1e6,
		"allocated_bytes":   float64(memory.TotalAlloc),
		"allocated_objects": float64(memory.Mallocs),
	}
	samples := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/gc/mark/idle:cpu-seconds"}}
	metrics.Read(samples)
	if samples[0].Value.Kind() == metrics.KindFloat64 { // Since Go 1.20.
		counters["gc_cpu_s"] = samples[0].Value.Float64()
		counters["gc_idle_cpu_s"] = samples[1].Value.Float64()
	}
	return counters
}

// Drive runs the warm-up iterations, and then the one that counts.
func Drive(workload Workload) {
	report := checked(os.OpenFile(os.Getenv("HEAPWRIGHT_REPORT"), os.O_WRONLY, 0))
	reply := checked(os.Open(os.Getenv("HEAPWRIGHT_REPLY")))
	say := func(key string, value any) { fmt.Fprintln(report, key, value) }
	meet := func(key string, value int) {
		say(key, value)
		checked(reply.Read(make([]byte, 1)))
	}

	meet("start", os.Getpid())
	limit := debug.SetMemoryLimit(-1)
	say("limit_bytes", limit)
	if os.Getenv("HEAPWRIGHT_BARE") == "" {
		(&limitGuard{uint64(limit), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}}).check()
	}
	iterations := strings.Split(os.Getenv("HEAPWRIGHT_ITERATIONS"), ",")
	for index, wanted := range iterations {
		left := len(iterations) - 1 - index
		probeWanted = checked(strconv.ParseInt(wanted, 10, 64))
		workload.Clear()
		runtime.GC()
		probeCount = 0
		before := readCounters()
		meet("begin", left)
		start := time.Now()
		workload.Run()
		wall := time.Since(start)
		after := readCounters()
		meet("end", left)
		say("wall_s", wall.Seconds())
		for key, value := range after {
			say(key, value-before[key])
		}
		if probeCount > probeWanted {
			probeCount = probeWanted
		}
		say("events", probeCount)
	}
	say("done", 0)
}

// EventBegin gives what is handed to EventEnd.
func EventBegin() int64 {
	if atomic.LoadInt64(&probeCount) >= probeWanted {
		return 0
	}
	return int64(time.Since(probeEpoch))
}

// EventEnd follows each event.
func EventEnd(begin int64) {
	if begin != 0 {
		recordEvent(begin)
	}
}

func recordEvent(begin int64) {
	end := time.Since(probeEpoch)
	if index := atomic.AddInt64(&probeCount, 1) - 1; index < probeWanted {
		probeEvents[2*index], probeEvents[2*index+1] = float64(begin), float64(end)
	}
}
