"""The page of a long list that the address asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import request

Row = TypeVar("Row")
LAST = 1_000_000


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: Sequence[Row]
    number: int
    has_more: bool


class Paging:
    def __init__(self, size: int) -> None:
        self.size, self.number = size, min(max(request.args.get("page", 1, int), 1), LAST)
        self.offset = (self.number - 1) * size
        self.needed = self.offset + size + 1  # of the list's first rows; the last tells whether there are more

    def of(self, rows: Sequence[Row]) -> Page[Row]:
        """Of the whole list, or of as many rows as are `needed`."""
        return self.from_offset(rows[self.offset : self.needed])

    def from_offset(self, rows: Sequence[Row]) -> Page[Row]:
        return Page(rows[: self.size], self.number, len(rows) > self.size)
