package mop

// This file starts the program, and is told of its events. A tool that measures the program replaces it.

// Drive runs the program. Each workload.Run() is one whole run, and workload.Clear() drops what it left.
func Drive(workload Workload) {
	workload.Run()
}

// EventBegin gives what is handed to EventEnd.
func EventBegin() int64 { return 0 }

// EventEnd follows each event.
func EventEnd(begin int64) {}
