"""A table's reading, held against what the table says of itself: running balances, opening and closing, and totals."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from moneytrail.loaders.errors import Choice, UnclearError, quoted
from moneytrail.loaders.mapping import words
from moneytrail.loaders.mapping.glossary import words_of
from moneytrail.loaders.mapping.meanings import Meanings
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.rejects import Summary
from moneytrail.runtime.text import counted

_ROUNDING = 0.005
_HARDLY = 0.05
_OWNER = ["account", "currency"]
_ACCEPT = Choice("rows are missing on purpose, or those figures mean something else", accept=["balances"])


def prove(meanings: Meanings, file: int, rows: str, columns: Collection[str], summaries: Sequence[Summary]) -> None:
    """`rows` is SQL for the values as read, which has these `columns`."""
    reading, stage = meanings.reading, meanings.stage
    if not (reading.is_statement or summaries):
        return
    absent = {"account": "''", "counterparty": "''", "balance": "NULL::DOUBLE", "fee": "0"}
    added = "".join(f", {sql} AS {name}" for name, sql in absent.items() if name not in columns)
    frame = stage.frame(
        f"""SELECT row, account, coalesce(currency, '') AS currency, "at"::DATE AS day, signed, balance,
            abs(coalesce(fee, 0)) AS fee, coalesce(counterparty = account, true) AS alone,
            NOT regexp_matches(coalesce(counterparty, ''), '[0-9]{{4}}|-[0-9]') AS unnumbered,
            said NOT NULL AS left_out,
            row IN (SELECT row FROM lines WHERE file = $file) AS is_data
        FROM (SELECT * {added} FROM {rows})
        ORDER BY row""",
        file=file,
    ).set_index("row")
    data = frame[frame["is_data"] & (frame["signed"].abs() < np.inf) & frame["account"].notna()]
    is_by_sign = reading.is_statement and "sign" not in columns and not reading.options.positive
    booked = data[~data["left_out"]]
    is_proven = False
    if "balances" not in reading.options.accept and len(booked):
        is_proven = _check_running_balance(meanings, data, is_by_sign)
        if len(data.drop_duplicates(_OWNER)) == 1:
            _check_summaries(meanings, frame, data, summaries)
            if reading.is_statement and not is_proven:
                _refuse_balances_among_rows(meanings, booked)
            if reading.is_statement and not summaries:
                _refuse_unlabelled_summaries(meanings, booked)
    if is_by_sign and not is_proven:
        _refuse_one_way(meanings, data["signed"], rows)


def _refuse_one_way(meanings: Meanings, signed: pd.Series, rows: str) -> None:
    """An account spends about what it gets. One refund must not hide that its debits are written as positive."""
    received, paid = signed[signed > 0].sum(), -signed[signed < 0].sum()
    if paid >= _HARDLY * received:
        return
    ways = meanings.likely_directions(f'rowid IN (SELECT row FROM {rows} WHERE signed > 0 AND "at" NOT NULL)')
    if ways or not paid:
        few = f"hardly any money out, {paid:,.2f} against {received:,.2f}" if paid else "only money in"
        raise UnclearError(
            f"{meanings.table.name} would be a statement with {few}, and no column is known to say debit or credit.",
            *ways,
            *(Choice(f"a positive amount is money {way}", positive=way) for way in ("in", "out")),
        )


def prove_message(table: Table, options: LoadOptions) -> None:
    """A message's reader has held its payments against its balances and control sums."""
    if table.misfits:
        (line, text), *more = sorted(table.misfits.items())
        evidence = f"{table.name}, line {line}: {text}"
        evidence += f" The like holds in {counted(len(more), 'more place')}." if more else ""
        if "balances" not in options.accept:
            raise UnclearError(evidence, _ACCEPT)
        table.notes.append(f"Warning: {evidence}")


def _check_running_balance(meanings: Meanings, data: pd.DataFrame, is_by_sign: bool) -> bool:
    """Whether the balances bear out the amounts and their directions. Stops where they contradict them."""
    table = meanings.table
    if data["balance"].isna().all():
        return False
    column = quoted(table.columns[meanings.reading.columns["balance"]])
    booked = data[~data["left_out"]]
    _refuse_mixed_currencies(meanings, booked, column)
    if not data[data["balance"].notna()].duplicated(_OWNER).any():
        return False
    is_level, size = booked.groupby(_OWNER)["balance"].diff().eq(0), booked["signed"].abs()
    if len(carried := booked.index[is_level & size.eq(booked["balance"].abs()) & size.ne(0)]):
        raise UnclearError(
            f"{table.place(int(carried[0]))}: the amount is the balance in {column}, and leaves it as it was.",
            Choice("it is a balance carried forward", skip=_skips(meanings, carried[:20])),
            Choice("it is a payment", accept=["balances"]),
        )
    blank = booked[booked["balance"].isna()]
    newest = data["day"][data["balance"].notna()].max()
    if (blank["day"] >= newest).all() and (blank["day"] > newest).any():
        raise UnclearError(
            f"{table.place(int(blank.index[0]))}: only the newest rows have no balance in {column}.",
            Choice("they are not booked yet", skip=[f"{table.columns[meanings.reading.columns['balance']]}="]),
            Choice("they are", accept=["balances"]),
        )
    fewest = data.index
    # A balance may be what is owed, may take a fee with each row, and may count what is pending or skipped.
    for sign, fees, rows in product((1, -1), (0, 1), (booked, data)):
        for breaks in _breaks(rows, sign * (rows["signed"] - fees * rows["fee"])):
            if len(breaks):
                fewest = min(fewest, breaks, key=len)
            elif sign < 0 and is_by_sign:
                raise UnclearError(
                    f"{table.name}: the balance in {column} falls by each positive amount, and rises by each "
                    "negative one.",
                    Choice("a positive amount is money out", positive="out"),
                    Choice("the balance is what is owed", positive="in"),
                    *meanings.likely_directions(),
                )
            else:
                if sign < 0:
                    _refuse_cash_book(meanings, column)
                table.notes.append(f"The running balance in {column} agrees with every row.")
                return True
    row = data.loc[fewest[0]]
    raise UnclearError(
        f"{table.place(int(fewest[0]))}: the balance {row['balance']:,.2f} in {column} does not follow from the "
        f"amount, read as {row['signed']:+,.2f}. That is so in {len(fewest):,} of {len(data):,} rows. "
        "Rows are missing, or amounts or directions are misread.",
        *(meanings.likely_directions() if is_by_sign else ()),
        _ACCEPT,
    )


def _refuse_cash_book(meanings: Meanings, balance: str) -> None:
    """A balance that rises with each debit is a card's debt, or a firm's own books, where a debit is money in."""
    table, reading = meanings.table, meanings.reading
    names = [table.columns[reading.columns[name]] for name in ("debit", "credit") if name in reading.columns]
    is_said = {"debit", "credit"} & reading.options.columns.keys() or re.search(r"(?i)out|withdr", "".join(names))
    is_card = any("card" in words_of(name) for name in table.columns) or any(
        re.search(words.REPAYMENT, cell) for cells in table.head for cell in cells
    )
    if len(names) == 2 and not (is_said or is_card):
        raise UnclearError(
            f"{table.name}: the balance in {balance} rises by each figure in {quoted(names[0])}.",
            *(
                Choice(meaning, map=[f"debit={out}", f"credit={other}"])
                for meaning, (out, other) in (("it is what is owed", names), ("those are money in", names[::-1]))
            ),
        )


def _refuse_mixed_currencies(meanings: Meanings, rows: pd.DataFrame, balance: str) -> None:
    """One balance that runs through several currencies shows that the amounts are all in the account's own."""
    is_mixed = rows["balance"].notna().all() and (rows.groupby("account")["currency"].nunique() > 1).any()
    if is_mixed and any(breaks.empty for breaks in _breaks(rows.assign(currency=""), rows["signed"])):
        codes = rows["currency"].value_counts().index
        raise UnclearError(
            f"{meanings.table.name}: the balance in {balance} adds up the amounts as if they were in one currency, "
            f"and they are read as {', '.join(sorted(codes))}.",
            *(Choice(f"all are in {code}", map=["currency="], currency=code) for code in codes[:2]),
            _ACCEPT,
        )


def _breaks(rows: pd.DataFrame, moves: pd.Series) -> Iterator["pd.Index[int]"]:
    """The rows whose balance does not follow from the one before: oldest first, newest first, and in any order."""
    for ordered in (rows, rows[::-1]):
        owners = [ordered[name] for name in _OWNER]
        # Some banks give the day's last balance on each of its rows.
        is_repeated = ordered.duplicated([*_OWNER, "day", "balance"], keep="last")
        offset = (ordered["balance"].mask(is_repeated) - moves[ordered.index].groupby(owners).cumsum()).dropna()
        yield offset.index[offset.groupby([owner[offset.index] for owner in owners]).diff().abs() > _ROUNDING]
    after, before = (
        pd.MultiIndex.from_frame(rows[_OWNER].assign(balance=balance.round(4)))
        for balance in (rows["balance"], rows["balance"] - moves)
    )
    loose = rows[~before.isin(after) | rows["balance"].isna()]
    yield loose.index[loose.duplicated(_OWNER) | loose["balance"].isna()]  # the oldest row has none before it


def _check_summaries(meanings: Meanings, frame: pd.DataFrame, data: pd.DataFrame, summaries: Sequence[Summary]) -> None:
    figures = frame["balance"].fillna(frame["signed"]).abs()

    def stated(pattern: str) -> list[Summary]:
        return [one for one in summaries if re.match(f"(?i){pattern}", one.words) and pd.notna(figures[one.row])]

    moves = [data["signed"], data["signed"][~data["left_out"]], (data["signed"] - data["fee"])[~data["left_out"]]]
    opening, closing, totals = stated(words.OPENING), stated(words.CLOSING), stated(words.TOTAL)
    checks: list[tuple[Summary, float, list[float]]] = []  # a row, its figure, and what that may rightly be
    if len(opening) == len(closing) == 1 and meanings.reading.is_statement:
        start = figures[opening[0].row]  # its sign is often lost, or said in words
        ends = [own.sum() + sign * start for own in moves for sign in (1, -1)]
        checks.append((closing[0], figures[closing[0].row], ends))
    are_subtotals = len(totals) > 2 or any(data.index[0] < one.row < data.index[-1] for one in totals)
    if not are_subtotals:
        sums = [part.sum() for own in moves for part in (own.abs(), own, own[own < 0], own[own > 0])]
        checks += [(one, abs(frame["signed"][one.row]), sums) for one in totals if pd.notna(frame["signed"][one.row])]
    for summary, figure, sums in checks:
        # A hand-made total sums unrounded figures.
        if figure and not np.isclose(np.abs(sums), figure, rtol=1e-9, atol=_ROUNDING * np.sqrt(len(data))).any():
            raise UnclearError(
                f"{meanings.table.name}, line {summary.line}: {quoted(summary.words)} is {figure:,.2f}, and the rows "
                f"give {abs(sums[0]):,.2f}. Rows are missing, or amounts or directions are misread.",
                _ACCEPT,
            )


def _refuse_unlabelled_summaries(meanings: Meanings, data: pd.DataFrame) -> None:
    """Balances and turnovers in words that we do not know: rows at the edges that name no party, and sum the others."""
    signed, alone, unnumbered = (data[name].to_numpy() for name in ("signed", "alone", "unnumbered"))
    for head, tail in product((0, 1), (1, 2, 3)):
        body, edge = signed[head:-tail], signed[-tail:]
        if len(body) < 2 or not all((alone | unnumbered)[[*range(head), *range(-tail, 0)]]):
            continue
        is_closing = head and np.isclose(signed[0] + body.sum(), edge[-1], rtol=0, atol=_ROUNDING)
        sides = (body[body < 0], body[body > 0])
        summed = sum(len(side) for side in sides if np.isclose(edge, side.sum(), rtol=0, atol=_ROUNDING).any())
        if is_closing or (summed > 1 and alone[-tail:].all()):
            ends = sorted({tuple(data.index[-tail:]), (*data.index[:head], *data.index[-tail:])}, key=len)
            raise UnclearError(
                f"{meanings.table.place(int(data.index[-1]))}: the last rows name no other account, and are sums "
                "of the rows above.",
                *(Choice("those are balances or totals", skip=_skips(meanings, rows)) for rows in ends),
                Choice("they are payments", accept=["balances"]),
            )


def _refuse_balances_among_rows(meanings: Meanings, data: pd.DataFrame) -> None:
    """Rows of one wording, each of which differs from the last by just the rows between them."""
    if (place := _wording(meanings)) is None:
        return
    labels = meanings.stage.frame(f"SELECT c{place} AS label FROM raw ORDER BY rowid")["label"][data.index]
    signed, total = data["signed"], data["signed"].cumsum()
    change, between = signed.groupby(labels).diff(), total.groupby(labels).diff() - signed
    fits = ((change.abs() - between.abs()).abs() < _ROUNDING) & (change != 0)
    pairs = fits[change.notna()].groupby(labels).agg(["all", "size"])
    for label in pairs.index[pairs["all"] & (pairs["size"] > 1)]:
        raise UnclearError(
            f"{meanings.table.name}: each row with {quoted(label)} differs from the one before by the rows between.",
            Choice("those are balances", skip=[f"{meanings.table.columns[place]}={label}"]),
            Choice("they are payments", accept=["balances"]),
        )


def _wording(meanings: Meanings) -> int | None:
    """The column that says what a row is."""
    columns = meanings.reading.columns
    named = (columns[name] for name in ("reference", "type", "counterparty") if name in columns)
    return next(iter([*named, *meanings.spare]), None)


def _skips(meanings: Meanings, rows: Collection[int]) -> list[str]:
    """What leaves these rows out."""
    place = _wording(meanings) or 0
    cells = ("".join(cells[place : place + 1]) for _, (_, cells) in meanings.table.locate(rows))
    return sorted({f"{meanings.table.columns[place]}={cell.strip()}" for cell in cells})
