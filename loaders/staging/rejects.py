"""Rows that are not loaded: which of them are no data at all, and how many of the others a file may have."""

import re
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from moneytrail.ledger.imports import Sum
from moneytrail.loaders.errors import LoadError, quoted
from moneytrail.loaders.formats.messages import NOT_BOOKED
from moneytrail.loaders.mapping import words
from moneytrail.loaders.mapping.columns import accounts_in
from moneytrail.loaders.mapping.glossary import words_of
from moneytrail.loaders.mapping.vocabulary import MONEY_FIELDS, SIDES, TIME_FIELDS, is_known
from moneytrail.loaders.outcome import Rejected
from moneytrail.loaders.parsing.amounts import EXACT_SUM
from moneytrail.loaders.parsing.row_money import UNKNOWN_CURRENCY
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.problems import ADVICE, BY_RULE, MENDS, NO_AMOUNT, SUMMARY
from moneytrail.loaders.staging.stage import Stage
from moneytrail.model.money import Money
from moneytrail.runtime.text import counted, name_key

_COMMENT_MARKS = ("# ", "//", "```")
_LABEL = r"(?i)[#*]|.*:$|(total|rows|records|count|number of|generated|exported|printed|end of)\b"
_REMARK = rf"{_LABEL}|[=-]|\D+[ :]"
_RULE = r"[-*=_~+ ]+"
_MOST_DECORATIONS = 200_000


class Summary(NamedTuple):
    """A row that states a balance or a total."""

    row: int
    line: int
    words: str


def drop_decorations(lines: Lines, source: Source) -> list[Summary]:
    """Take out what is no row of data: blank rows, repeated headers, totals, balances, footers and run-on text."""
    stage, table = lines.stage, source.table
    mine = f"file = {stage.bind(source.file)}"
    suspects = f"""SELECT row, problem FROM lines WHERE {mine} AND problem NOT IN $by_rule
        AND ("at" IS NULL OR problem IN $idle) ORDER BY row LIMIT {_MOST_DECORATIONS}"""
    rows = dict(stage.rows(suspects, by_rule=BY_RULE, idle=[SUMMARY, NO_AMOUNT]))
    if not rows:
        return []
    [(first, last)] = stage.rows(f'SELECT min(row), max(row) FROM lines WHERE {mine} AND "at" IS NOT NULL')
    dropped, summaries = set(), []
    run_on: dict[int, list[str]] = defaultdict(list)
    remarks: dict[int, tuple[int, str]] = {}
    for row, (line, cells) in table.locate(rows):
        cells = [cell.strip() for cell in cells]
        is_blank, is_above, is_below = not any(cells), bool(first and row < first), last is not None and row > last
        _refuse_another_header(source, line, cells)
        if label := next((cell for cell in cells if re.fullmatch(words.SUMMARY, cell)), None):
            summaries.append(Summary(row, line, label))
        # Below the rows, a line of labels such as "Opening balance" may have its figures under it.
        is_figures = is_below and row - 1 in remarks and row - 1 in (one.row for one in summaries[-1:])
        is_figures = is_figures and not re.search(r"\d", remarks[row - 1][1])
        if not (is_blank or is_figures or rows[row] == SUMMARY or _is_decoration(source, cells, is_above, is_below)):
            if is_above or first is None or not _runs_on(source, cells):
                continue
            above = next(number for number in range(row - 1, -2, -1) if number not in dropped)
            run_on[above] += [] if rows[row] == NO_AMOUNT else [_holds(source, cells, ("reference",))]
        dropped.add(row)
        remarks |= {} if is_blank else {row: (line, " ".join(filter(None, cells)))}
    _follow_sections(stage, source, remarks, last or 0)
    stage.run(f"DELETE FROM lines WHERE {mine} AND row IN (SELECT unnest($rows::INTEGER[]))", rows=list(dropped))
    if run_on and lines.has("reference"):
        stage.run(
            f"""UPDATE lines SET reference = nullif(trim(concat_ws(' ', reference, more)), '')
            FROM (SELECT unnest($rows) AS above, unnest($texts) AS more) WHERE {mine} AND row = above""",
            rows=list(run_on),
            texts=[" ".join(texts) for texts in run_on.values()],
        )
    if named := [str(line) for line, _ in remarks.values()]:
        listed = ", ".join(named[:8]) + (", ..." if len(named) > 8 else "")
        table.notes.append(f"Passed over {counted(len(named), 'line')} with totals, headings or remarks: {listed}.")
    return [summary for summary in summaries if summary.row in dropped]


def _follow_sections(stage: Stage, source: Source, remarks: dict[int, tuple[int, str]], last: int) -> None:
    """What stands above a repeated header may say that the rows under it are pending, or another account's."""
    table, header = source.table, " ".join(filter(None, source.table.columns[:2]))
    titles = {0: (1, table.title)}  # by a section's first row
    for row in (row for row, (_, text) in remarks.items() if row < last and text.startswith(header)):
        above = list(takewhile(remarks.__contains__, range(row - 1, max(row - 20, -1), -1)))[::-1]
        titles[row] = remarks[row][0], "\n".join(remarks[one][1] for one in above)
    if len(titles) == 1:
        return
    for (start, (line, title)), end in zip(titles.items(), [*list(titles)[1:], last + 1], strict=True):
        others = accounts_in(title) - accounts_in(table.title) - {source.reading.account}
        if others and source.reading.account:
            raise LoadError(
                f"{table.name}, line {line}: the rows from here on seem to be those of {min(others)}, and not of "
                f"{source.reading.account}. Save each account's rows as a file of their own."
            )
        if any(words.is_booked(text) is False for text in title.splitlines() if not re.search(r"\d", text)):
            section = f"file = {source.file} AND row >= {start} AND row < {end}"
            stage.run(f"UPDATE lines SET problem = $why WHERE {section}", why=NOT_BOOKED)


def _holds(source: Source, cells: list[str], fields: tuple[str, ...]) -> str:
    places = (source.reading.columns.get(name, len(cells)) for name in fields)
    return "".join(cells[place] for place in places if place < len(cells))


def _refuse_another_header(source: Source, line: int, cells: list[str]) -> None:
    """The rows under a header with other columns would be read by the first one's."""
    keys, own = list(map(name_key, cells)), [name_key(name) for name in source.table.columns]
    familiar = [place for place, key in enumerate(keys) if key and (key in own or is_known(key))]
    if len(familiar) >= 3 and not any(map(str.isdigit, "".join(set(keys) - set(own)))) and source.table.has_header:
        for place in familiar:
            if keys[place] not in (name := "".join(own[place : place + 1]), name.rstrip("0123456789")):
                raise LoadError(
                    f"{source.table.name}, line {line}: another header begins here, with {quoted(cells[place])} as "
                    f"column {place + 1}. Save each table as a file of its own."
                )


def _runs_on(source: Source, cells: list[str]) -> bool:
    """Whether a row has only more of the text of the row above, or a remark without any money."""
    if any(cells[len(source.table.columns) :]) or _holds(source, cells, (*MONEY_FIELDS, "sender", "receiver")):
        return False
    known = {place for name, place in source.reading.columns.items() if name in (*TIME_FIELDS, "account", "balance")}
    rest = [cell for place, cell in enumerate(cells) if cell and place not in known] or list(filter(None, cells))
    has_date = any(map(str.isdigit, _holds(source, cells, TIME_FIELDS))) and len(cells) - cells.count("") > 1
    if has_date and (len(cells) < len(source.table.columns) or _holds(source, cells, ("counterparty", "id"))):
        return _is_for_nothing(source, cells)  # or else a payment that has lost its amount
    if not has_date and "balance" in source.reading.columns and not _holds(source, cells, ("balance", *TIME_FIELDS)):
        return True  # such as the parts of a batch. The balance would show a payment that is lost
    return all(any(map(str.isalpha, cell)) for cell in rest) or (
        not has_date and rest == [_holds(source, cells, ("reference",))]
    )


def _is_for_nothing(source: Source, cells: list[str]) -> bool:
    """Whether a row with neither debit nor credit has an amount of zero beside them, as a card's check does."""
    amounts = [cell for name, cell in zip(source.table.columns, cells, strict=False) if "amount" in words_of(name)]
    return bool(amounts) and all(re.fullmatch("0[.,0]*", cell) for cell in amounts)


def _is_decoration(source: Source, cells: list[str], is_above: bool, is_below: bool) -> bool:
    """A row above the first row of data, or below the last, is more readily taken for one."""
    filled, is_outside = [cell for cell in cells if cell], is_above or is_below
    if (len(filled) == 1 and filled[0].startswith(_COMMENT_MARKS)) or re.fullmatch(_RULE, "".join(filled)):
        return True
    if is_outside and re.match(r"[^\d:]+:", _holds(source, cells, TIME_FIELDS)):  # its figure may be cut at commas
        return True
    if any(cells[len(source.table.columns) :]):
        return False
    if is_outside and len(filled) <= 3 and re.match(_REMARK if len(filled) == 1 else _LABEL, filled[0]):
        return True
    if re.search(r"\d", _holds(source, cells, TIME_FIELDS)):  # a date that is wrong, in a row that is meant
        return False
    is_header = name_key(filled[0]) == name_key(source.table.columns[0])
    if is_header or any(re.fullmatch(words.SUMMARY, cell) for cell in filled):
        return True
    are_units, are_sums = not re.search(r"\d", "".join(filled)), not _holds(source, cells, (*SIDES, "id"))
    return (is_above and are_units) or (is_outside and are_sums)


def rejected_rows(stage: Stage, source: Source) -> list[Rejected]:
    """The commonest reason first."""
    found = stage.rows(
        f"""SELECT problem, currency, count(*), {EXACT_SUM}
        FROM (SELECT problem, currency, if(amount < 1e15, amount, NULL) AS amount FROM lines
            WHERE file = $file AND problem NOT NULL) GROUP BY problem, currency ORDER BY 3 DESC, 1, 2""",
        file=source.file,
    )
    return [
        Rejected(why, code, rows, None if units is None else Sum(rows, int(units)).total)
        for why, code, rows, units in found
    ]


def check_rejects(stage: Stage, source: Source, most_percent: float) -> None:
    """Refuse a file in which too many rows are bad, or too much of a currency's money."""
    bad = "file = $file AND problem NOT IN $by_rule"
    values = {"file": source.file, "by_rule": BY_RULE}
    [(rows, count)] = stage.rows(f"SELECT count(*), count(*) FILTER ({bad}) FROM lines WHERE file = $file", **values)
    costly = f"""SELECT currency, count(*) FILTER ({bad}), fsum(money) FILTER ({bad}) AS lost, fsum(money) AS total
        FROM (SELECT *, if(amount < 1e15, amount, 0) AS money FROM lines WHERE file = $file)
        WHERE currency <> '{UNKNOWN_CURRENCY}' GROUP BY 1 HAVING 100 * lost > $most * total ORDER BY 1"""
    if 100 * count > most_percent * rows:
        share, weight = f"{count:,} of {counted(rows, 'row')}", "1"
    elif found := stage.rows(costly, most=most_percent, **values):
        currency, count, *figures = found[0]
        lost, total = (Money.of(round(figure, 2), currency) for figure in figures)
        share = f"{counted(count, 'row')} with {lost} of {total}"
        weight = f"if(currency = {stage.bind(currency)} AND amount < 1e15, amount, 0)"
    else:
        return
    causes = f"SELECT problem, count(*), min(row) FROM lines WHERE {bad} GROUP BY 1 ORDER BY sum({weight}) DESC, 1"
    cause, count, row = stage.rows(causes, **values)[0]
    [(_, (line, cells))] = source.table.locate({row})
    shown = ", ".join(quoted(cell) for cell in cells[:12] if cell)
    mend = "" if cause in ADVICE else MENDS.get(cause, "Correct those rows.")
    raise LoadError(
        f"Nothing was loaded: {share} in {source.table.name} would be rejected, more than {most_percent:g}%. "
        f"The main cause ({count:,}) is {cause}, first on line {line}: {shown}. {mend}".strip(),
        f"{ADVICE.get(cause, '')} To load the other rows, raise --max-rejected.".strip(),
    )
