"""The probe of `heapwright bench`. Its pauses are the cycle collector's: reference counting makes none."""

import gc
import itertools
import mmap
import os
from time import perf_counter_ns


def _map_events():
    if "HEAPWRIGHT_EVENTS" not in os.environ:
        return ()
    with open(os.environ["HEAPWRIGHT_EVENTS"], "r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("d")


_events = _map_events()
_wanted = 0
_indices = itertools.count()  # next() on it is atomic.
_stamps = memoryview(mmap.mmap(-1, 1 << 28)).cast("q")  # Outside the limit, and touched only as it fills.
_stamp_count = 0


def _on_collection(phase, info):
    global _stamp_count
    if phase == "start":
        _stamps[_stamp_count] = perf_counter_ns()
    else:
        _stamps[_stamp_count + 1] = perf_counter_ns()
        _stamps[_stamp_count + 2] = info["generation"]
        _stamp_count += 3


def drive(workload):
    global _indices, _wanted
    report = open(os.environ["HEAPWRIGHT_REPORT"], "w", buffering=1)
    reply = open(os.environ["HEAPWRIGHT_REPLY"], "rb", buffering=0)

    def say(*words):
        print(*words, file=report)

    def meet(key, value):
        say(key, value)
        reply.read(1)

    meet("start", os.getpid())
    iterations = [int(wanted) for wanted in os.environ["HEAPWRIGHT_ITERATIONS"].split(",")]
    for index, _wanted in enumerate(iterations):
        left = len(iterations) - 1 - index
        workload.clear()
        gc.collect()
        _indices = itertools.count()
        meet("begin", left)
        if left == 0 and "HEAPWRIGHT_BARE" not in os.environ:
            gc.callbacks.append(_on_collection)
        start = perf_counter_ns()
        workload.run()
        end = perf_counter_ns()
        gc.callbacks.clear()
        meet("end", left)
        say("wall_s", (end - start) / 1e9)
        say("events", min(next(_indices), _wanted))
    for at in range(0, _stamp_count, 3):
        began, ended, generation = _stamps[at : at + 3]
        say("pause", (began - start) / 1e6, (ended - began) / 1e6, "full" if generation == 2 else "young")
    say("done", 0)


def event_begin():
    return _wanted and perf_counter_ns()


def event_end(begin):
    if begin:
        end = perf_counter_ns()
        index = next(_indices)
        if index < _wanted:
            _events[2 * index] = begin
            _events[2 * index + 1] = end
