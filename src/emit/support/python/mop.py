"""What emitted code calls."""

import mmap
import os
import sys

import driver
from mop_threads import close_latches, join, run_all, signal, spawn, wait_for

GOLDEN = 0x9E3779B9
LOW_BITS = 0xFFFFFFFF

# Each argument of the process is NAME=VALUE, for a param.
_settings = dict(word.partition("=")[::2] for word in sys.argv[1:])
_tables = None


class Statics:
    """Its attributes are the program's static fields."""


class Workload:
    """A MOP program, as its driver sees it."""

    def __init__(self, main, clear_statics):
        self._main = main
        self._clear_statics = clear_statics

    def clear(self):
        """Drops all that a run left: statics and latches."""
        self._clear_statics()
        close_latches()

    def run(self):
        """Runs the program from the start, until all its threads have ended."""
        self.clear()
        run_all(self._main)


def parameter(name, usual):
    return int(_settings.pop(name, usual))


def start(main, clear_statics):
    for name in _settings:
        print("the program has no param called", name, file=sys.stderr)
        sys.exit(2)
    sys.setrecursionlimit(1_000_000)  # MOP's 10,000 calls, each through the parts of a split method.
    driver.drive(Workload(main, clear_statics))


def finish():
    """Ends the process without freeing each object, as other runtimes do."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def use(used):
    if used is None:
        raise TypeError("null dereference")


def weak(target):
    """A list takes no weak reference, and any other object would need a slot for one. So the field holds nothing."""
    return 0


def index(value):
    """Python would count a negative one from the end."""
    if value < 0:
        raise IndexError(f"{value} is out of range")
    return value


def copy(source, source_index, target, target_index, count, size):
    """size is that of a primitive element, or 0."""
    if size:
        source, target = memoryview(source), memoryview(target)
        source_index, target_index, count = source_index * size, target_index * size, count * size
    if source_index + count > len(source) or target_index + count > len(target):
        raise IndexError("the elements to copy are out of range")
    target[target_index : target_index + count] = source[source_index : source_index + count]


def frame(slots):
    """Holds the reference locals of a split method."""
    return [None] * slots


def integers(slots):
    return [0] * slots


def leave(slots):
    return slots[0]


def wrap(value):
    if -0x8000000000000000 <= value <= 0x7FFFFFFFFFFFFFFF:
        return value
    return (value + 0x8000000000000000) % 0x10000000000000000 - 0x8000000000000000


def divide(dividend, divisor):
    """It truncates toward zero."""
    if dividend >= 0 and divisor > 0:
        return dividend // divisor
    quotient = abs(dividend) // abs(divisor)
    return wrap(quotient if (dividend < 0) == (divisor < 0) else -quotient)


def remainder(dividend, divisor):
    """It has the sign of the dividend."""
    return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))


def mix(bits):
    bits = (bits ^ bits >> 16) * 0x85EBCA6B & LOW_BITS
    bits = (bits ^ bits >> 13) * 0xC2B2AE35 & LOW_BITS
    return bits ^ bits >> 16


def rand(seed, limit):
    if limit <= 0:
        raise ValueError("rand needs a positive range")
    first = mix((seed & LOW_BITS) ^ mix((seed >> 32) + GOLDEN & LOW_BITS))
    return (mix(first + GOLDEN & LOW_BITS) >> 11 << 32 | first) % limit


def work(steps):
    """The integers stay below 257, which CPython never allocates."""
    bits = 1
    while steps > 0:
        for step in range(min(steps, 256)):
            bits ^= step
        steps -= 256


def stored(offset, length, position):
    """An entry of a table in tables.bin."""
    global _tables
    if _tables is None:
        with open(os.path.join(os.path.dirname(__file__), "tables.bin"), "rb") as file:
            _tables = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).cast("q")
    if not 0 <= position < length:
        raise IndexError(f"{position} is out of range")
    return _tables[offset + position]
