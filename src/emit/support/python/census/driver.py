"""The census. It counts objects and adds up their sizes. An array becomes one of a subclass, which gives its type."""

import collections
import gc
import os
import sys
import threading

import mop

_lock = threading.RLock()
_by_number = {}
_by_class = {}
_lines = []
_bytes = 0
_shape = None


class Type:
    def __init__(self, tag, made, element_size):
        self.tag = tag
        self.is_array = isinstance(made, (list, bytearray))
        self.element_size = max(element_size, 1)
        self.own_class = type("Array", (type(made),), {"__slots__": ()}) if self.is_array else type(made)
        self.slots = [slot for each in reversed(type(made).__mro__) for slot in vars(each).get("__slots__", ())]
        self.made_by_length = collections.Counter()

    def length_of(self, made):
        return len(made) // self.element_size if self.is_array else 0


class Shape:
    """The canonical hash of a heap graph."""

    def __init__(self):
        self.objects = []
        self.numbers = {id(None): 0}
        self.low = self.high = 0

    def add(self, word):
        self.low = mop.mix(self.low + word + mop.GOLDEN & mop.LOW_BITS)
        self.high = mop.mix(self.high + self.low & mop.LOW_BITS)

    def meet(self, met):
        if id(met) not in self.numbers:
            self.objects.append(met)
            self.numbers[id(met)] = len(self.objects)
        self.add(self.numbers[id(met)])

    def walk(self):
        for holder in self.objects:  # It grows on the way.
            kind = _by_class[type(holder)]
            self.add(kind.tag)
            if kind.is_array:
                self.add(kind.length_of(holder))
            # A primitive's slot is not set, and a weak one is not set or is 0.
            for target in holder if isinstance(holder, list) else [getattr(holder, it, 0) for it in kind.slots]:
                if not isinstance(target, int):
                    self.meet(target)
        return self.high << 32 | self.low


def drive(workload):
    workload.run()


def event_begin():
    return 0


def event_end(begin):
    pass


def overhead(most):
    pass


def count(number, tag, made, element_size):
    global _bytes
    with _lock:
        kind = _by_number.get(number)
        if kind is None:
            kind = _by_number[number] = Type(tag, made, element_size)
            _by_class[kind.own_class] = kind
        kind.made_by_length[kind.length_of(made)] += 1
        _bytes += sys.getsizeof(made)
    return kind.own_class(made) if kind.is_array else made


def shape_begin():
    global _shape
    _lock.acquire()
    _shape = Shape()


def shape_root(root):
    _shape.meet(root)


def shape_end(line):
    global _shape
    digest = _shape.walk()
    _lines.append(f"shape {line} {len(_shape.objects)} {digest}")
    _shape = None
    _lock.release()


def report():
    gc.collect()
    kept = collections.Counter(map(type, gc.get_objects()))
    for number, kind in _by_number.items():
        _lines.extend(f"made {number} {length} {made}" for length, made in kind.made_by_length.items())
        _lines.append(f"kept {number} {kept[kind.own_class]}")
    _lines.append(f"bytes {_bytes}")
    with open(os.environ["MOP_CENSUS_FILE"], "w", encoding="ascii") as file:
        file.write("\n".join(_lines))
