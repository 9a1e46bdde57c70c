"""Ctrl-C and SIGTERM, put off until the step is over."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    "Note Ctrl-C and SIGTERM in the list that this yields, so that the loop can stop between steps."
    caught: list[int] = []
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            previous[number] = signal.signal(number, lambda number, frame: caught.append(number))
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)  # None: not set from Python


def shelter_worker(worker: int) -> None:
    "A `worker_init_fn` that keeps signals to the trainer's process group from killing a data loader's worker."
    if hasattr(os, "setpgrp"):
        os.setpgrp()
