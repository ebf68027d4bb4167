"""Threads and latches. It counts the threads that can run, so a deadlock is a fault and not a hang."""

import os
import sys
import threading

_lock = threading.Lock()
_local = threading.local()
_opened = set()
_awaited = {}
_alive = 0
_runnable = 0
_all_ended = None


class Gate:
    """All but `wait` need the lock."""

    def __init__(self):
        self._waiters = 0
        self._event = threading.Event()
        self.wait = self._event.wait

    def expect_waiter(self):
        self._waiters += 1
        _stop_running()
        return self

    def open(self):
        global _runnable
        _runnable += self._waiters
        self._event.set()


class Carrier:
    """A thread of the program, with its arguments."""

    def __init__(self, call, references, integers, parent):
        global _alive, _runnable
        self.integers = integers
        self.children = 0
        self.joining = None
        self._call = call
        self._references = references
        self._parent = parent
        with _lock:
            _alive += 1
            _runnable += 1
            if parent:
                parent.children += 1

    def take(self, index):
        """Gives the argument up, so that only the thread's own local holds it."""
        argument, self._references[index] = self._references[index], None
        return argument

    def run(self):
        try:
            _local.carrier = self
            self._call(self)
            self._end()
        except MemoryError:
            os.write(2, b"out of memory\n")
            os._exit(3)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)

    def _end(self):
        global _alive, _runnable
        parent = self._parent
        with _lock:
            if parent:
                parent.children -= 1
                if parent.children == 0 and parent.joining:
                    parent.joining.open()
                    parent.joining = None
            _alive -= 1
            if _alive > 0:
                _stop_running()
            else:
                _runnable = 0
                _all_ended.set()


def _stop_running():
    global _runnable
    _runnable -= 1
    if _runnable == 0:
        raise RuntimeError("deadlock: no thread is left to signal a latch")


def run_all(main):
    global _all_ended
    _all_ended = threading.Event()
    Carrier(lambda self: main(), None, None, None).run()
    _all_ended.wait()


def spawn(call, references, integers):
    threading.Thread(target=Carrier(call, references, integers, _local.carrier).run, name="mop").start()


def join():
    self = _local.carrier
    with _lock:
        if self.children == 0:
            return
        gate = self.joining = Gate().expect_waiter()
    gate.wait()


def signal(latch):
    with _lock:
        _opened.add(latch)
        if latch in _awaited:
            _awaited.pop(latch).open()


def wait_for(latch):
    with _lock:
        if latch in _opened:
            return
        if latch not in _awaited:
            _awaited[latch] = Gate()
        gate = _awaited[latch].expect_waiter()
    gate.wait()


def close_latches():
    _opened.clear()
