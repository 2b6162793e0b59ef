"""What a user can say about the files of one load."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from moneytrail.loaders.errors import Choice, LoadError, UnclearError

Input = str | os.PathLike[str] | pd.DataFrame
_ALLOWED = {
    "decimal": (".", ","),
    "negative": ("reject", "reverse", "absolute"),
    "positive": ("in", "out"),
    "quotes": ("csv", "text"),
    "overlap": ("same", "separate"),
    "accept": ("balances", "rates"),
}
_REPEATED = ("debit_words", "credit_words", "booked_words", "skip", "accept")


@dataclass(frozen=True)
class LoadOptions:
    """The keywords of `Workspace.load`. docs/loading.md explains each."""

    map: Mapping[str, str | int] | Sequence[str] = ()
    accounts: Input | None = None
    aliases: Input | None = None
    rates: Input | None = None
    currency: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    scale: int | None = None
    encoding: str | None = None
    quotes: str | None = None
    sheet: str | None = None
    statement_of: str | None = None
    negative: str | None = None
    positive: str | None = None
    debit_words: Sequence[str] = ()
    credit_words: Sequence[str] = ()
    booked_words: Sequence[str] = ()
    skip: Sequence[str] = ()
    keep_one_sided: bool = False
    max_rejected: float = 5
    overlap: str | None = None
    accept: Sequence[str] = ()
    layout: str | os.PathLike[str] | None = None
    save_layout: str | None = None
    ask: Callable[[UnclearError], Choice | None] | None = field(default=None, repr=False)  # None lets the load stop
    answers: Sequence[tuple[tuple[str, ...], Choice]] = field(default=(), repr=False)  # each for a header

    def __post_init__(self) -> None:
        if self.date_format and "%" not in self.date_format:
            object.__setattr__(self, "date_format", self.date_format.lower())
        for name in _REPEATED:
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(map(str, value)))
        for name, allowed in _ALLOWED.items():
            for value in getattr(self, name) if name in _REPEATED else [getattr(self, name)]:
                if value not in (None, *allowed):
                    raise LoadError(f"--{name} is {' or '.join(map(repr, allowed))}, not {value!r}.")
        if not 0 <= self.max_rejected <= 100:
            raise LoadError(
                f"The most to reject is a percentage, from 0 to 100, not {self.max_rejected}.", "See --max-rejected."
            )
        if self.scale not in (None, *range(-9, 31)):
            raise LoadError(f"The scale is a number of decimals, from -9 to 30, not {self.scale!r}.", "See --scale.")
        if wrong := [entry for entry in self.skip if "=" not in entry]:
            raise LoadError(
                f"Name rows to leave out as COLUMN=VALUE, such as type=Turnover, not {wrong[0]!r}.", "See --skip."
            )

    @property
    def columns(self) -> dict[str, str]:
        """The column that the user gave for each field. An empty one means: leave that field out."""
        if isinstance(self.map, Mapping):
            pairs = [(name, str(column)) for name, column in self.map.items()]
        else:
            entries = [self.map] if isinstance(self.map, str) else self.map
            if wrong := [entry for entry in entries if "=" not in entry]:
                raise LoadError(f"--map takes FIELD=COLUMN, such as --map sender=payer, not {wrong[0]!r}.")
            pairs = [(name, column) for name, _, column in (entry.partition("=") for entry in entries)]
        columns: dict[str, str] = {}
        for name, column in pairs:
            if columns.setdefault(name.strip().lower(), column.strip()) != column.strip():
                raise LoadError(f"There are two columns for {name.strip()}. Keep one.", "See --map.")
        return columns

    @property
    def given(self) -> dict[str, Any]:
        """The keywords that differ from their defaults."""
        values = ((own, getattr(self, own.name)) for own in fields(self))
        return {own.name: value for own, value in values if isinstance(value, pd.DataFrame) or value != own.default}

    def adding(self, **keywords: Any) -> "LoadOptions":
        """These options, with those that can be repeated added to, and the others replaced."""
        more = LoadOptions(**keywords)
        added: dict[str, Any] = {name: (*getattr(self, name), *getattr(more, name)) for name in _REPEATED}
        added["map"] = self.columns | more.columns
        return replace(self, **keywords | added)

    def answered(self, question: UnclearError, choice: Choice) -> "LoadOptions":
        if question.header:
            return replace(self, answers=[*self.answers, (question.header, choice)])
        return self.adding(**choice.options)
