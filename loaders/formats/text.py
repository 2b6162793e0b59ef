"""The lines of a UTF-8 file, within the limits."""

from collections.abc import Iterator

from moneytrail.loaders.errors import LARGEST_DOCUMENT, LONGEST_LINE, past_limit
from moneytrail.loaders.sources.files import File


def lines_of(file: File) -> Iterator[str]:
    with file.path.open(encoding="utf-8-sig", newline="") as text:
        while line := text.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                raise past_limit(file.name, f"a line or field is longer than {LONGEST_LINE:,} characters")
            yield line


def check_size(file: File, kind: str) -> None:
    """Refuse a file that is too large to be held whole."""
    if file.path.stat().st_size > LARGEST_DOCUMENT:
        raise past_limit(file.name, f"it is {kind} of more than {LARGEST_DOCUMENT // 2**20} MB")
