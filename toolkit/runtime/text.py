"""Wording helpers, and the guards that keep a ledger's text inert in terminals and spreadsheets."""

import re
import unicodedata
from collections.abc import Sequence

from moneytrail.errors import InputError, LimitError

LONGEST_TEXT = 100_000
# Control characters and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def printable(text: str, keep_lines: bool = False) -> str:
    """`text` with every character that could steer a terminal written as its escape."""

    def escape(match: re.Match[str]) -> str:
        return "\n" if keep_lines and match[0] == "\n" else match[0].encode("unicode_escape").decode()

    return _UNPRINTABLE.sub(escape, text)


def spreadsheet_text(text: str) -> str:
    """`text` with an apostrophe before it where a spreadsheet would take it for a formula."""
    formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if formula and not _NUMBER.fullmatch(text) else text


def given_text(text: str | None, what: str) -> str:
    """A person's words, as they typed them. The audit log cannot be corrected, so it takes nothing empty or broken."""
    if not text or not text.strip():
        raise InputError(f"{what} is needed, and cannot be empty.")
    if len(text) > LONGEST_TEXT:
        raise LimitError(f"{what} can have {LONGEST_TEXT:,} characters at most, not {len(text):,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} holds bytes that are not UTF-8. Set your terminal to UTF-8.") from None
    return text


def few(names: Sequence[str], most: int = 3) -> str:
    """For example "a, b, c and 12 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """For example "1 account" or "1,200 accounts"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def name_key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def pattern_name(pattern: str | None) -> str:
    """A pattern's key as it is written in a sentence."""
    return (pattern or "no pattern").replace("_", "-")
