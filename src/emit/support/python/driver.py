"""Starts the program, and is told of its events. A tool that measures the program replaces this file."""


def drive(workload):
    """Each workload.run() is one whole run, and workload.clear() drops what it left."""
    workload.run()


def event_begin():
    """The result is handed to event_end."""
    return 0


def event_end(begin):
    pass
