"""Double entry: a payment that a table books twice, as a debit and as a credit, is one transfer."""

from moneytrail.ledger.identifiers import NO_COUNTERPARTY
from moneytrail.loaders.errors import Choice, UnclearError
from moneytrail.loaders.formats.messages import CREDIT, LEAST_KEPT, REACH
from moneytrail.loaders.mapping.columns import lacks_counterparty, missing_columns, refuse_unused_parties
from moneytrail.loaders.mapping.meanings import Meanings
from moneytrail.loaders.mapping.vocabulary import PARTS
from moneytrail.loaders.staging.lines import Lines
from moneytrail.loaders.staging.problems import OTHER_LEG, TANGLED
from moneytrail.runtime.text import counted

_APART = f"INTERVAL {REACH} DAY"  # the most by which two legs are booked apart
_LEGS = "FROM lines JOIN raw ON raw.rowid = lines.row WHERE file = $file AND problem IS NULL"


def join_legs(lines: Lines, meanings: Meanings, file: int, sign: str | None) -> None:
    """`sign` is SQL over `raw` that tells debits from credits, where the table does."""
    if meanings.reading.is_statement:
        if not _join_journal(lines, meanings, file) and lacks_counterparty(meanings.reading):
            refuse_unused_parties(meanings.table, meanings.reading)
            if "account" in meanings.reading.columns and len(meanings.values(meanings.reading.columns["account"])) != 1:
                raise missing_columns(meanings.table, ["counterparty"])
            meanings.table.notes.append(f"Warning: {meanings.table.name} has no column for the other party.")
    elif sign:
        _pair_rows(meanings, file, sign)
    elif "direction" not in meanings.reading.options.columns:
        _refuse_unnamed_legs(meanings, file)
    if uetr := meanings.column("uetr"):  # it names one payment from bank to bank, though fees come off on the way
        view = "view, " if lines.has("view") else ""
        lines.stage.run(
            f"""UPDATE lines SET problem = $leg WHERE rowid IN (SELECT lines.rowid {_LEGS} AND strlen({uetr}) = 36
                WINDOW payment AS (PARTITION BY lower({uetr}), {view}currency ORDER BY amount DESC, "at", digest)
                QUALIFY row_number() OVER payment > 1 AND amount >= {LEAST_KEPT} * first_value(amount) OVER payment)""",
            leg=OTHER_LEG,
            file=file,
        )


def _refuse_unnamed_legs(meanings: Meanings, file: int) -> None:
    """Every payment twice, once under each of a column's two values."""
    stage, kind = meanings.stage, meanings.reading.columns.get("type")
    for place in (*meanings.spare, *([] if kind is None else [kind])):
        if len(values := meanings.values(place)) == 2:
            surplus = f"SELECT 1 {_LEGS} GROUP BY {{}} HAVING sum(if(c{place} = $value, 1, -1)) <> 0 LIMIT 1"
            groups = ("file", "lines.sender, lines.receiver, amount")  # the cheap test first
            if not any(stage.value(surplus.format(group), file=file, value=values[0]) for group in groups):
                raise UnclearError(
                    f"{meanings.evidence(place, values)}, and each payment has one row with each.",
                    Choice("those are its two legs", map=[f"direction={meanings.table.columns[place]}"]),
                    Choice("they are two payments", map=["direction="]),
                )


def _pair_rows(meanings: Meanings, file: int, sign: str) -> None:
    """In a ledger, the credit repeats the debit's sender and receiver, or has them the other way round."""
    stage, table = meanings.stage, meanings.table
    stage.run(
        f"""CREATE OR REPLACE TABLE legs AS SELECT lines.rowid AS place, row, sender, receiver, "at", amount, currency,
            digest, {sign} AS sign {_LEGS}""",
        file=file,
    )
    [(debits, credits, senders)] = stage.rows(
        "SELECT count(*) FILTER (sign < 0), count(*) FILTER (sign > 0), count(DISTINCT sender) FROM legs"
    )
    unsure = """SELECT min(row) FROM legs AS own SEMI JOIN (FROM legs WHERE sign NOT NULL) AS other
        ON (own.sender, own.receiver, own.amount, own."at") = (other.sender, other.receiver, other.amount, other."at")
        WHERE own.sign IS NULL"""
    if (row := stage.value(unsure)) is not None:
        raise UnclearError(
            f"{table.place(row)} is neither clearly debit nor credit, and repeats a row that is. "
            "Name its word for debit or for credit.",
            Choice("every row is a payment of its own", map=["direction="]),
        )
    if not (debits and credits):
        return

    def paired(payer: str, payee: str) -> list[int]:
        """The credits that have a debit, where a credit has the payer and the payee in these columns."""
        found: list[tuple[int, int]] = []
        for day in ('"at"::DATE', "true"):  # within a day first
            found += stage.rows(
                f"""WITH numbered AS (SELECT *, row_number() OVER (PARTITION BY payment, sign
                    ORDER BY "at", digest) AS nth
                    FROM (SELECT *, (if(sign < 0, sender, {payer}), if(sign < 0, receiver, {payee}), amount, currency,
                        {day}) AS payment FROM legs WHERE place NOT IN (SELECT unnest($taken::BIGINT[]))))
                SELECT debit.place, credit.place FROM numbered AS debit JOIN numbered AS credit USING (payment, nth)
                WHERE debit.sign < 0 AND credit.sign > 0 AND credit."at" BETWEEN debit."at" - {_APART}
                    AND debit."at" + {_APART}""",
                taken=[place for pair in found for place in pair],
            )
        return [credit for _, credit in found]

    alike, mirrored = paired("sender", "receiver"), paired("receiver", "sender")
    columns = {name: table.columns[place] for name, place in meanings.reading.columns.items()}
    has_several_payers = "SELECT count(DISTINCT sender) > 1 FROM legs WHERE sign < 0"
    may_be_statement = not alike and (senders == 1 or 2 * len(mirrored) >= credits)
    if len(alike) < len(mirrored) == debits == credits and stage.value(has_several_payers):
        alike = mirrored
    elif may_be_statement and "direction" not in meanings.reading.options.columns:
        raise UnclearError(
            f"{table.name} has {counted(debits, 'debit')} and {counted(credits, 'credit')}, and its column "
            f"{columns['sender']!r} may be the account that each is booked on, rather than the payer.",
            Choice("it is", map=[f"account={columns['sender']}", f"counterparty={columns['receiver']}"]),
            Choice("it is always the payer", map=[f"direction={columns.get('direction', '')}"]),
        )
    # "Debit" and "credit" in some other column may be kinds of card, and a few pairs chance.
    if meanings.is_named("direction") or "direction" not in columns or 2 * len(alike) >= min(debits, credits):
        stage.run(
            "UPDATE lines SET problem = $leg WHERE rowid IN (SELECT unnest($all::BIGINT[]))", leg=OTHER_LEG, all=alike
        )


def _join_journal(lines: Lines, meanings: Meanings, file: int) -> bool:
    """A journal has a row for each account, and a column that joins the rows of an entry, which add up to zero."""
    stage, columns = lines.stage, meanings.reading.columns
    stage.run(
        f"""CREATE OR REPLACE TABLE legs AS SELECT lines.rowid AS place, view = $credit AS is_credit, "at", amount,
            currency, if(is_credit, receiver, sender) AS account, raw.* {_LEGS} AND amount > 0
            AND starts_with(if(is_credit, sender, receiver), $nobody)""",
        credit=CREDIT,
        nobody=NO_COUNTERPARTY,
        file=file,
    )
    [(count, accounts)] = stage.rows("SELECT count(*), count(DISTINCT account) FROM legs")
    if accounts < 2:
        return False

    def entries(place: int) -> str:
        return f"""SELECT c{place} AS entry, count(*) AS legs FROM legs WHERE entry NOT NULL GROUP BY 1
            HAVING abs(fsum(if(is_credit, amount, -amount))) < 0.005 AND count(DISTINCT account) > 1
                AND count(DISTINCT currency) = 1 AND max("at") - min("at") <= {_APART}"""

    places = [*(columns[name] for name in ("id", "reference") if name in columns), *meanings.spare]
    sizes = {one: stage.rows(f"SELECT count(*), coalesce(sum(legs), 0) FROM ({entries(one)})")[0] for one in places}
    # An id speaks for the rows that it balances. Any other column must balance nearly all.
    fitting = [one for one, (_, legs) in sizes.items() if legs >= (1 if one == columns.get("id") else 0.9 * count)]
    if not fitting:
        return False
    place = max(fitting, key=lambda place: sizes[place][0])
    stage.run(f"""CREATE OR REPLACE TABLE legs AS
        SELECT *, c{place} AS entry FROM legs SEMI JOIN ({entries(place)}) ON c{place} = entry""")
    for key in ("entry, amount", "entry"):  # legs of one amount first, and then one leg against several
        stage.run(f"""CREATE OR REPLACE TABLE joined AS
            WITH groups AS (SELECT {key}, count(*) FILTER (is_credit) = 1 AS one_credit,
                    arg_max(place, is_credit) AS credit, arg_min(place, is_credit) AS debit
                FROM legs GROUP BY {key} HAVING abs(fsum(if(is_credit, amount, -amount))) < 0.005
                    AND (one_credit OR count(*) FILTER (NOT is_credit) = 1))
            SELECT place, is_credit, if(one_credit, credit, debit) AS single FROM legs JOIN groups USING ({key})""")
        for side, is_credit in (("sender", True), ("receiver", False)):
            said = [side + part for part in PARTS if not part or lines.has(side + part)]
            stage.run(
                f"""UPDATE lines SET {", ".join(f"{name} = other.{name}" for name in said)}
                FROM joined JOIN staged AS other ON other.place = joined.single
                WHERE lines.rowid = joined.place AND joined.place <> single AND is_credit = $is_credit""",
                is_credit=is_credit,
            )
        stage.run("UPDATE lines SET problem = $leg WHERE rowid IN (SELECT single FROM joined)", leg=OTHER_LEG)
        stage.run("DELETE FROM legs WHERE place IN (SELECT place FROM joined)")
    stage.run("UPDATE lines SET problem = $tangled WHERE rowid IN (SELECT place FROM legs)", tangled=TANGLED)
    meanings.reading.how[place] = "joins the legs of a journal entry"
    meanings.table.notes.append(f"Joined the legs of each journal entry by {meanings.table.columns[place]!r}.")
    return True
