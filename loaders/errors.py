"""What can go wrong with a file, and the limits past which it is refused."""

import shlex
from typing import Any

from moneytrail.errors import InputError

LONGEST_FIELD = 100_000  # characters
LONGEST_LINE = 2_000_000  # characters, in a file that is read line by line
MOST_COLUMNS = 2_000
MOST_CELLS = 60_000_000  # in the rectangle that a sheet spans
DEEPEST_NESTING = 64
LARGEST_DOCUMENT = 512 * 2**20  # bytes of a file that has to be read whole
UNPACKED_ALLOWANCE = 256 * 2**20  # bytes that any compressed file may unpack to
UNPACKED_RATIO = 200  # past the allowance, times the file's own size


class LoadError(InputError):
    """A file cannot be loaded as it is, or with the options given."""


class NoLedgerError(LoadError):
    """A file or sheet holds something other than transfers. In a folder or a workbook, it is passed over."""


class Choice:
    """One way to read what is unclear, and the keywords of `LoadOptions` that say so."""

    def __init__(self, meaning: str, **options: Any) -> None:
        self.meaning, self.options = meaning, options

    @property
    def flags(self) -> str:
        return " ".join(
            f"--{name.replace('_words', '_word').replace('_', '-')} {shlex.quote(str(value))}"
            for name, values in self.options.items()
            for value in (values if isinstance(values, list) else [values])
        )


class UnclearError(LoadError):
    """A file can be read in several ways that give different ledgers. Its `cause` is the evidence."""

    def __init__(self, evidence: str, *choices: Choice) -> None:
        super().__init__(evidence, f"Give {', or '.join(f'{one.flags} if {one.meaning}' for one in choices)}.")
        self.choices = choices
        self.header: tuple[str, ...] = ()  # of the table that it is about; none if it is about the whole load


def past_limit(name: str, what: str) -> LoadError:
    return LoadError(f"{name} is refused: {what}, which is past the limit. No real ledger needs that much.")


def too_long(place: str) -> LoadError:
    return past_limit(place, f"a field is longer than {LONGEST_FIELD:,} characters")


def too_deep(name: str) -> LoadError:
    return past_limit(name, f"its nesting is more than {DEEPEST_NESTING} levels deep")


def quoted(text: str) -> str:
    """A value from a file, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
