"""The errors that a user can cause or mend, by kind. Each message names the cause and the mend.

A mend that is a command or an option is given apart, as `advice`: a terminal prints it after the cause, and the desk,
which has buttons for the same, leaves it out.
"""

from typing import Self


class Advised(str):
    """A notice with advice for the command line. As text, it is both parts."""

    cause: str
    advice: str

    def __new__(cls, cause: str, advice: str = "") -> Self:
        whole = super().__new__(cls, f"{cause} {advice}".strip())
        whole.cause, whole.advice = cause, advice
        return whole


class MoneytrailError(Exception):
    """The root of every error that moneytrail raises on purpose. Catch it; raise one of its kinds."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause, self.advice = cause, advice


class InputError(MoneytrailError):
    """An argument, a setting or a file cannot be used as it is."""


class NotFoundError(MoneytrailError):
    """An id or a name leads to nothing."""


class ConflictError(MoneytrailError):
    """The request is sound, but not in the state that the workspace, alert or case is in."""


class NotAllowedError(MoneytrailError):
    """Someone else could do it, but this person may not."""


class LimitError(MoneytrailError):
    """The request is past a stated limit, or too large for the machine."""


class SetupError(MoneytrailError):
    """Something that has to be installed, or a file of moneytrail's own, is missing or damaged."""


class ServerError(MoneytrailError):
    """The database or the cluster cannot be fetched, started, reached or used."""


class QueryError(MoneytrailError):
    """The database refused a query."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code  # Neo4j's status code


def cause_of(message: str | Exception) -> str:
    """For someone who has no terminal."""
    return message.cause if isinstance(message, Advised | MoneytrailError) else str(message)
