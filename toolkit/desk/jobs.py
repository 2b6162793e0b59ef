"""A load or a run, in a process of its own, so that pages stay quick and its memory is given back."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any
from uuid import uuid4

from moneytrail.errors import ConflictError, MoneytrailError, cause_of
from moneytrail.model.entries import Actor
from moneytrail.runtime.notices import Advance, Notices
from moneytrail.runtime.threads import leave_unfinished
from moneytrail.workspace import Workspace

Work = Callable[[Workspace], object]  # it must be able to be pickled


@dataclass
class Step:
    description: str
    total: float | None
    id: str = field(default_factory=lambda: uuid4().hex)
    done: float = 0
    began: float = field(default_factory=time.time)
    ended: float | None = None

    @property
    def seconds(self) -> float:
        return (self.ended or time.time()) - self.began


@dataclass(frozen=True)
class Ending:
    problem: str | None


@dataclass
class Job:
    title: str
    by: str
    back: str | None  # the page on which to mend what stopped it
    is_first: bool = False  # into an empty database, which it may stop and replace
    steps: dict[str, Step] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    ending: Ending | None = None


class Jobs:
    """One at a time. The last one stays, to be looked at."""

    def __init__(self, folder: Path) -> None:
        self.last: Job | None = None
        self._folder, self._starting = folder, threading.Lock()
        self._process: BaseProcess | None = None

    @property
    def running(self) -> Job | None:
        return self.last if self.last and not self.last.ending else None

    @property
    def has_the_database(self) -> bool:
        """Nobody else may then connect: that would start a server under the importer, or wait for it to end."""
        return bool((job := self.running) and job.is_first)

    def start(self, title: str, actor: Actor, work: Work, back: str | None = None, is_first: bool = False) -> None:
        with self._starting:
            if other := self.running:
                raise ConflictError(f"{other.by} has begun other work ({other.title}). Wait until it ends.")
            context = multiprocessing.get_context("spawn")
            receiver, sender = context.Pipe(duplex=False)
            self._process = context.Process(target=_work, args=(self._folder, actor, work, sender))
            self._process.start()
            sender.close()
            self.last = Job(title, actor.name, back, is_first)
            threading.Thread(target=_follow, args=(self.last, receiver, self._process), daemon=True).start()

    def stop(self) -> None:
        """What was done stays, and the same work finishes the rest."""
        if self._process and self.running:
            self._process.terminate()
            self._process.join()


class _Sent(Notices):
    def __init__(self, pipe: Any) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def send(self, news: str | Step | Ending) -> None:
        with self._lock:
            self._pipe.send(news)

    def note(self, message: str) -> None:
        self.send(message)

    @contextmanager
    def step(self, description: str, total: float | None = None) -> Iterator[Advance]:
        def advance(more: float) -> None:
            step.done += more
            self.send(step)

        self.send(step := Step(description, total))
        try:
            yield advance
        finally:
            step.ended = time.time()
            self.send(step)


def _work(folder: Path, actor: Actor, work: Work, pipe: Any) -> None:
    notices = _Sent(pipe)
    try:
        with Workspace(folder, actor=actor, notices=notices) as workspace:
            work(workspace)
    except KeyboardInterrupt:  # Ctrl+C reaches the desk and this process alike
        pass
    except (MoneytrailError, OSError) as error:
        notices.send(Ending(cause_of(error)))
    except Exception:  # not its message, which may quote the ledger to every reader of the page
        notices.send(Ending("It stopped at a fault in moneytrail. The desk's terminal has the details."))
        raise
    else:
        notices.send(Ending(None))
        return
    leave_unfinished(1)


def _follow(job: Job, pipe: Any, process: BaseProcess) -> None:
    try:
        while not isinstance(news := pipe.recv(), Ending):
            if isinstance(news, Step):
                job.steps = job.steps | {news.id: news}  # a page may be reading the old one
            else:
                job.notes.append(news)
    except EOFError:
        news = Ending("It was cut off, perhaps for lack of memory. What was done stays; start it again for the rest.")
    job.ending = news
    pipe.close()
    process.join()
