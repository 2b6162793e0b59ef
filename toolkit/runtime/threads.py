"""Keeping the server and Python busy at once."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import TypeVar

from moneytrail.runtime.notices import SILENT, Notices

Item = TypeVar("Item")
Result = TypeVar("Result")
SENDERS = 2  # more mostly wait for each other's locks
_BACKGROUND = "moneytrail-background"


def for_each(
    description: str, work: Callable[[Item], Result], items: Sequence[Item], threads: int, notices: Notices = SILENT
) -> list[Result]:
    """Do `work` on each item, under a progress bar. After an error or Ctrl-C, no further item is begun."""
    pool = ThreadPoolExecutor(threads)
    with notices.step(description, total=len(items)) as advance:
        try:
            futures = [pool.submit(work, item) for item in items]
            for future in as_completed(futures):
                future.result()
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def side_by_side(send: Callable[[Item], Result], batches: Iterable[Item]) -> Iterator[Result]:
    """Each batch's result, in order. Unlike `for_each`, this has only a few batches in memory at a time."""
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(SENDERS)
    try:
        for batch in batches:
            running.append(pool.submit(send, batch))
            if len(running) > SENDERS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Begin work in a thread of its own. Python waits for it on its way out, unless told to `leave_unfinished`."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # Not a daemon: one that is inside Arrow when Python shuts down can hang the process for good.
    threading.Thread(target=run, name=_BACKGROUND, daemon=False).start()
    return future


def leave_unfinished(status: int) -> None:
    """End the process at once if work is still in the background. For a program that has failed or was interrupted."""
    if any(thread.name == _BACKGROUND for thread in threading.enumerate()):
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(status)
