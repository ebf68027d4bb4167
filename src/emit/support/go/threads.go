package mop

import "sync"

// Thread is a goroutine of the program, with its arguments. Go itself reports a deadlock.
type Thread struct {
	Integers   []int64
	references []Ref
	children   sync.WaitGroup
}

var (
	alive   sync.WaitGroup
	latches sync.Mutex
	opened  = map[int64]uint64{} // 64 latches to an entry.
	awaited = map[int64]chan struct{}{}
)

func runAll(main func(*Thread)) {
	new(Thread).Spawn(main, nil, nil)
	alive.Wait()
}

// Take gives an argument up, so that only the thread's own local holds it.
func (self *Thread) Take(index int) Ref {
	argument := self.references[index]
	self.references[index] = nil
	return argument
}

// Spawn starts a child.
func (self *Thread) Spawn(call func(*Thread), references []Ref, integers []int64) {
	child := &Thread{Integers: integers, references: references}
	alive.Add(1)
	self.children.Add(1)
	go func() {
		call(child)
		self.children.Done()
		alive.Done()
	}()
}

// Join waits for the children.
func (self *Thread) Join() { self.children.Wait() }

// Signal opens a latch.
func Signal(latch int64) {
	latches.Lock()
	opened[latch>>6] |= 1 << (latch & 63)
	if gate := awaited[latch]; gate != nil {
		close(gate)
		delete(awaited, latch)
	}
	latches.Unlock()
}

// Await waits until a latch is open.
func Await(latch int64) {
	latches.Lock()
	gate := awaited[latch]
	if gate == nil && opened[latch>>6]&(1<<(latch&63)) == 0 {
		gate = make(chan struct{})
		awaited[latch] = gate
	}
	latches.Unlock()
	if gate != nil {
		<-gate
	}
}

func closeLatches() { opened = map[int64]uint64{} }
