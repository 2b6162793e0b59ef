"""Rows that are not loaded: which of them are no data at all, and how many of the others a file may have."""

import re

from moneytrail.loaders.errors import LoadError, quoted
from moneytrail.loaders.formats.messages import LEFT_OUT
from moneytrail.loaders.mapping.columns import TIME_FIELDS
from moneytrail.loaders.mapping.vocabulary import SIDES
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.problems import ADVICE, SUMMARY, SUMMARY_WORDS
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.text import counted, name_key

_COMMENT_MARKS = ("# ", "//", "```")
_LABEL = r"(?i)[#*]|.*:$|(total|rows|records|count|number of|generated|exported|printed|end of)\b"
_REMARK = rf"{_LABEL}|[=-]|\D+[ :]"
_MOST_DECORATIONS = 200_000


def drop_decorations(stage: Stage, source: Source) -> None:
    """Take out what is no row of data: blank rows, repeated headers, totals, balances and footers."""
    mine = f"file = {stage.bind(source.file)}"
    suspects = (
        f'{mine} AND problem NOT IN {stage.bind(list(LEFT_OUT))} AND ("at" IS NULL OR problem = {stage.bind(SUMMARY)})'
    )
    rows = dict(stage.rows(f"SELECT row, problem FROM lines WHERE {suspects} ORDER BY row LIMIT {_MOST_DECORATIONS}"))
    if not rows or source.table.own_fields:
        return
    [(first, last)] = stage.rows(f'SELECT min(row), max(row) FROM lines WHERE {mine} AND "at" IS NOT NULL')
    dropped, named = [], []
    for row, (line, cells) in source.table.locate(rows):
        cells = [cell.strip() for cell in cells]
        is_blank, is_above, is_below = not any(cells), bool(first and row < first), last is not None and row > last
        if is_blank or rows[row] == SUMMARY or _is_decoration(source, cells, is_above, is_below):
            dropped.append(row)
            named += [] if is_blank else [str(line)]
    if dropped:
        stage.run(f"DELETE FROM lines WHERE {mine} AND row IN (SELECT unnest($rows))", rows=dropped)
    if named:
        listed = ", ".join(named[:8]) + (", ..." if len(named) > 8 else "")
        source.table.notes.append(
            f"Passed over {counted(len(named), 'line')} with totals, headings or remarks: {listed}."
        )


def _is_decoration(source: Source, cells: list[str], is_above: bool, is_below: bool) -> bool:
    """A row above the first row of data, or below the last, is more readily taken for one."""
    filled, is_outside = [cell for cell in cells if cell], is_above or is_below

    def holds(fields: tuple[str, ...]) -> str:
        places = (source.reading.columns.get(name, len(cells)) for name in fields)
        return "".join(cells[place] for place in places if place < len(cells))

    if len(filled) == 1 and filled[0].startswith(_COMMENT_MARKS):
        return True
    if any(cells[len(source.table.columns) :]):
        return False
    if is_outside and len(filled) <= 3 and re.match(_REMARK if len(filled) == 1 else _LABEL, filled[0]):
        return True
    if re.search(r"\d", holds(TIME_FIELDS)):  # a date that is wrong, in a row that is meant
        return False
    if name_key(filled[0]) == name_key(source.table.columns[0]) or re.fullmatch(SUMMARY_WORDS, filled[0]):
        return True
    are_units, are_sums = not re.search(r"\d", "".join(filled)), not holds((*SIDES, "id"))
    return (is_above and are_units) or (is_outside and are_sums)


def check_rejects(stage: Stage, source: Source, most_percent: float) -> None:
    """Refuse a file without rows, or with too many bad ones."""
    causes = stage.rows(f"""SELECT problem, count(*), min(row) FROM lines WHERE file = {stage.bind(source.file)}
        GROUP BY ALL ORDER BY 2 DESC, 1""")
    rows = sum(count for _, count, _ in causes)
    causes = [cause for cause in causes if cause[0] and cause[0] not in LEFT_OUT]
    bad = sum(count for _, count, _ in causes)
    if 100 * bad > most_percent * rows:
        cause, count, row = causes[0]
        [(_, (line, cells))] = source.table.locate({row})
        shown = ", ".join(quoted(cell) for cell in cells[:12] if cell)
        raise LoadError(
            f"Nothing was loaded: {bad:,} of {counted(rows, 'row')} in {source.table.name} would be rejected, "
            f"more than {most_percent:g}%. The commonest cause ({count:,}) is {cause}, first on line {line}: {shown}. "
            f"{ADVICE.get(cause, 'Mend those rows.')} To load the other rows, raise --max-rejected."
        )
