"""Amounts, however they are spelt, and their exact sums."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from moneytrail.ledger.imports import DECIMALS
from moneytrail.loaders.errors import Choice, UnclearError, quoted
from moneytrail.loaders.mapping.words import directions
from moneytrail.loaders.parsing.currencies import SHARED_SIGNS, known_currency
from moneytrail.loaders.staging.stage import Stage

_MARKS = {".": "point", ",": "comma"}
_MANY_TO_ONE = 10
_PLAIN = r"-?\d+(\.\d\d?)?"
_DIGITS = r"(^[.,])?\d([\d.,\x27’ \x{202f}\x{2009}]*\d)?([eE][+-]?\d+)?"  # noqa: RUF001
_GAPS = r"\x27’ \x{202f}\x{2009}"  # noqa: RUF001
# A stored amount is a float, which holds 15 digits. So it is summed as a whole part and a fraction rounded to the
# decimals that it really has. cypher/ledger/totals.cypher does the same.
_SCALE = """CASE WHEN amount < 1e7 THEN 100000000 WHEN amount < 1e9 THEN 1000000 WHEN amount < 1e11 THEN 10000
    ELSE 100 END"""
EXACT_SUM = f"""sum(floor(amount)::BIGINT) * {10**DECIMALS}
    + sum(floor((amount - floor(amount)) * {_SCALE} + 0.5)::BIGINT * ({10**DECIMALS} // {_SCALE}))"""
TOO_LONG = "amount >= 1e15 OR (amount >= 1e13 AND amount <> floor(amount))"


@dataclass(frozen=True)
class Amounts:
    """How one table spells its amounts."""

    stage: Stage
    marks: str  # the decimal marks that it may use, the preferred one first
    affixes: dict[str, tuple[int, str | None]]  # the text around the digits -> sign and currency
    is_plain: bool  # every cell is like -12.50
    is_settled: bool  # whether the file shows its decimal mark

    @property
    def how(self) -> str:
        return "decimal comma" if self.marks[0] == "," else "decimal point"

    def number(self, column: str) -> str:
        """SQL for the value of a column of text; null where it is no amount."""
        plain = _PLAIN if "." in self.marks else r"-?\d+"
        cast = f"CASE WHEN regexp_full_match({column}, '{plain}') THEN {column}::DOUBLE"
        if self.is_plain:
            return f"{column}::DOUBLE" if "." in self.marks else f"{cast} END"
        digits, readings = _digits(column), ""
        for mark in self.marks:
            bare = f"replace(regexp_replace({digits}, '[^0-9eE+{mark}-]', '', 'g'), ',', '.')"
            readings += f" WHEN {_fits(digits, mark)} THEN TRY_CAST({bare} AS DOUBLE)"
        sign = self.stage.lookup(_affix(column), {text: sign for text, (sign, _) in self.affixes.items()})
        return f"{cast} ELSE {sign} * CASE {readings} END END"

    def currency(self, column: str) -> str | None:
        """SQL for the currency that is written beside the digits."""
        named = {text: code for text, (_, code) in self.affixes.items() if code}
        return self.stage.lookup(_affix(column), named) if named else None


def read_amounts(
    stage: Stage,
    columns: Sequence[str],
    decimal: str | None,
    place: Callable[[int], str],
    minor_digits: Callable[[], int | None] = lambda: None,
) -> Amounts:
    """Work out how the amounts in these columns of `raw` are spelt. One 12,50 settles every 1.234 in the file.

    Failing that, the number of decimals that their currency has may settle it.
    """
    cells = " UNION ALL ".join(f"SELECT rowid AS row, {column} AS text FROM raw" for column in columns)
    shapes = stage.rows(f"""
        SELECT affix, {_fits("digits", ".")}, {_fits("digits", ",")}, regexp_matches(digits, '[.,]'),
            min(row), arg_min(text, row), count(*)
        FROM (SELECT row, text, {_digits("text")} AS digits, {_affix("text")} AS affix
            FROM (SELECT row, if(strlen(text) < 100, text, '?') AS text FROM ({cells})
                WHERE NOT regexp_full_match(text, '{_PLAIN}')))
        GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 2000""")
    affixes = {shape[0]: meaning for shape in shapes if (meaning := _meaning(shape[0]))}
    is_plain, shapes = not shapes, [shape for shape in shapes if shape[0] in affixes]
    evidence = Counter[str]()  # the cells that allow only this mark
    for _, point, comma, *_, count in shapes:
        evidence.update({"." if point else ",": count} if point != comma else {})
    if not decimal and (doubtful := [shape[4:] for shape in shapes if all(shape[1:4])]):
        plain = f"SELECT count(*) FROM ({cells}) WHERE contains(text, '.') AND regexp_full_match(text, '{_PLAIN}')"
        evidence += Counter({".": stage.value(plain)})
        (row, text, _), others = min(doubtful), sum(count for *_, count in doubtful)
        # Decimals that keep their last zero, as in 1.250, would also be written after a whole amount.
        [(has_whole, has_zeros)] = stage.rows(rf"""SELECT bool_or(regexp_full_match(text, '\D*[1-9]\d{{0,2}}\D*')),
            bool_or(regexp_matches(text, '[.,]\d\d0\D*$')) FROM ({cells})""")
        digits = None if evidence else minor_digits()
        if digits == 0 or (digits == 2 and has_whole and has_zeros):
            decimal = "." if re.search(r"\d,\d", text) else ","
        elif digits == 3 and "." in text and not has_whole:  # as in dinars
            decimal = "."
        elif len(evidence) != 1 or _MANY_TO_ONE * evidence.total() <= others:
            few = f" {others:,} amounts are like it, and only {evidence.total():,} would settle them."
            raise UnclearError(
                f"{place(row)}: the amount {quoted(text)} is ambiguous: its mark could stand before thousands "
                f"or before decimals.{few if len(evidence) == 1 else ''}",
                *(Choice(f"the decimal mark is a {name}", decimal=mark) for mark, name in _MARKS.items()),
            )
    marks = decimal or (",." if set(evidence) == {","} else ".,")
    return Amounts(stage, marks, affixes, is_plain, len(evidence) == 1)


def _digits(column: str) -> str:
    return f"regexp_extract({column}, '{_DIGITS}')"


def _affix(column: str) -> str:
    return f"regexp_replace({column}, '{_DIGITS}', '#')"


def _fits(digits: str, mark: str) -> str:
    """SQL: whether the digits are a number with this decimal mark. Groups of two are India's."""
    group = f"[{',' if mark == '.' else '.'}{_GAPS}]"
    whole = rf"\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}}"
    pattern = rf"({whole})([{mark}]\d+)?|\d+([{mark}]\d+)?[eE][+-]?\d+"
    return f"regexp_full_match({digits}, '{pattern}')"


def _meaning(affix: str) -> tuple[int, str | None] | None:
    """The sign and currency of, say, "(€#)" or "# DR". None where the text is something else, as in "#k"."""
    text = re.sub("[\u2212\u2013△▲]", "-", affix.upper())
    if text.count("#") != 1 or re.search(r"\d|(^|[^A-Z])[.,]#", text):
        return None
    text = re.sub(r"#[.,]-*", "#", text)  # 12.- is a whole amount
    negative = "-" in text or bool(re.search(r"\(.*#.*\)", text))
    words = re.sub(r"[#()+'-]", " ", text).split()
    # A letter before the digits may be part of a currency's sign, and K after them is a thousand.
    ways = directions([word for word in words if word != "K" and (len(word) > 1 or text.rstrip().endswith(word))])
    negative |= -1 in ways.values()
    words = [word for word in words if word not in ways]
    codes = [known_currency(word) for word in words if word.rstrip(".") not in SHARED_SIGNS]
    if None in codes or len(words) > 2:
        return None
    # "$" alone is kept as it is, because a column or --currency may say which dollar it is.
    named = [code for word, code in zip(words, codes, strict=False) if word != "$"]
    return -1 if negative else 1, named[0] if named else next((word.rstrip(".") for word in words), None)
