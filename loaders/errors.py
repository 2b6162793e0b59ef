"""What can go wrong with a file, and the limits past which it is refused."""

from moneytrail.errors import InputError

LONGEST_FIELD = 100_000  # characters
LONGEST_LINE = 2_000_000  # bytes, in a file that is read line by line
MOST_COLUMNS = 2_000
MOST_CELLS = 60_000_000  # in the rectangle that a sheet spans
DEEPEST_NESTING = 64
LARGEST_DOCUMENT = 512 * 2**20  # bytes of a file that has to be read whole
UNPACKED_ALLOWANCE = 256 * 2**20  # bytes that any compressed file may unpack to
UNPACKED_RATIO = 200  # past the allowance, times the file's own size


class LoadError(InputError):
    """A file cannot be loaded as it is, or with the options given."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


class NoLedgerError(LoadError):
    """A file or sheet holds something other than transfers. In a folder or a workbook, it is passed over."""


def past_limit(name: str, what: str) -> LoadError:
    return LoadError(f"{name} is refused: {what}, which is past the limit. No real ledger needs that much.")


def quoted(text: str) -> str:
    """A value from a file, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
