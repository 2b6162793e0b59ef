"""Calling functions on the workers of a Dask cluster. A call whose worker dies goes to another."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from threading import Thread
from typing import Any, Self, TypeVar
from uuid import uuid4

from moneytrail.errors import MoneytrailError, ServerError, SetupError

Result = TypeVar("Result")
Lookup = Callable[[list[Any]], list[Any]]  # of numbers, texts or bytes
PATIENCE = 20  # seconds to wait for the scheduler, or for a first worker
ANSWER_PATIENCE = 600  # seconds after which a worker takes the main machine for gone
RETRIES = 2  # of a call that failed, as it does when a worker's server has died


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise SetupError("--scheduler needs Dask. Install moneytrail with its extra [cluster].") from None
        # Dask would have large arguments scattered first, but what is scattered dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        self._address = address
        try:
            self._client: Any = distributed.Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ServerError(f"No Dask scheduler answers at {address}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def is_private(self) -> bool:
        """Whether all that travels is encrypted, and both ends have shown a certificate."""
        addresses = [self._address, *self._client.nthreads()]
        return all(address.startswith("tls://") for address in addresses)

    @property
    def threads(self) -> int:
        """How many calls to have under way: enough to keep each worker busy while its last result is stored."""
        self._await_a_worker()
        return 2 * int(sum(self._client.nthreads().values()))

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        work = partial(_here, version("moneytrail"), function, *arguments)  # Dask would search bare arguments
        future = self._client.submit(work, key=f"{function.__name__}-{uuid4().hex}", retries=RETRIES)
        while True:
            try:
                with suppress(TimeoutError):
                    result: Result = future.result(PATIENCE)
                    return result
            except MoneytrailError:
                raise
            except Exception as error:  # whatever else a worker or the scheduler met
                raise ServerError(f"The cluster at {self._address} failed: {error}") from error
            self._await_a_worker()

    def answering(self, answer: Lookup) -> Lookup:
        """A stand-in that workers can call, while `answer` runs here."""
        from distributed import Queue

        questions: Any = Queue(client=self._client)  # type: ignore[no-untyped-call]

        def reply(question: list[Any]) -> list[Any] | str:
            try:
                return answer(question)
            except Exception as error:  # the worker must not be left waiting
                return str(error)

        def serve() -> None:
            with suppress(Exception):  # the client has closed
                while True:
                    name, question = questions.get()
                    Queue(name, self._client).put(reply(list(question)))  # type: ignore[no-untyped-call]

        Thread(target=serve, daemon=True).start()
        return _Asking(questions.name)

    def _await_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except OSError as error:
            raise ServerError(f"The cluster at {self._address} has no worker. Start one, and run again.") from error


@dataclass(frozen=True)
class _Asking:
    questions: str

    def __call__(self, question: list[Any]) -> list[Any]:
        from distributed import Queue

        answers: Any = Queue()  # type: ignore[no-untyped-call]  # its own, so that no one gets a dead worker's answer
        Queue(self.questions).put((answers.name, question))  # type: ignore[no-untyped-call]
        answer = answers.get(ANSWER_PATIENCE)
        answers.close()
        if isinstance(answer, str):
            raise ServerError(answer)
        return list(answer)


def _here(wanted: str, function: Callable[..., Result], *arguments: Any) -> Result:
    if version("moneytrail") != wanted:
        raise SetupError(f"A worker has moneytrail {version('moneytrail')}. Install {wanted} there.")
    return function(*arguments)
