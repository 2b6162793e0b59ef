"""From a table's text to lines: accounts, an instant, an amount and a currency, or else the reason why not.

The table is looked at first, to learn its spellings. One query then converts every row, in three layers: the
values as read, the same turned to run from payer to payee, and the verdict on them.
"""

from dataclasses import replace

from moneytrail.ledger.identifiers import MAY_BE_IBAN, NO_COUNTERPARTY, Account, identify, names_bics
from moneytrail.loaders.formats.messages import CREDIT, DEBIT
from moneytrail.loaders.mapping.columns import MONEY_FIELDS, TIME_FIELDS
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing import times
from moneytrail.loaders.parsing.row_money import read_money
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.problems import first_problem
from moneytrail.loaders.staging.raw import read_raw
from moneytrail.loaders.staging.stage import Stage
from moneytrail.loaders.staging.tables import OPTIONAL
from moneytrail.runtime.text import counted

_NOT_LABELLED = ["0", "0.0", "-1", "false", "f", "no", "n", "normal", "legit", "legitimate", "licit", "clean", "none"]
# Generated ids are made of these. Any change here would make every stored file look new.
_HASHED = ("sender", "receiver", 'epoch_us("at")', "amount", "currency")
_HASHED_IF_THERE = ("type", "reference", "own_id", "view", "key")
_FIGURES = (*MONEY_FIELDS, *TIME_FIELDS, "value", "received_amount")
FEW_NEGATIVE = 0.05
Columns = dict[str, str]  # name -> SQL


def normalise(lines: Lines, source: Source, options: LoadOptions, zone: str) -> None:
    stage, table, reading = lines.stage, source.table, source.reading
    figures = [place for name, place in reading.columns.items() if name in _FIGURES]
    read_raw(stage, table, set(reading.columns.values()), figures)
    given = {name: f"raw.c{place}" for name, place in reading.columns.items()}
    zone = "UTC" if reading.in_utc else zone
    when = times.join_date_and_time(stage, given.get("timestamp") or given.get("date"), given.get("time"))
    spelling = times.read_times(stage, when, reading.date_format, zone, table.place)
    reading.how |= dict.fromkeys(TIME_FIELDS, f"{spelling.how}; {zone} unless it says")
    parties, joins = _parties(stage, source, given)
    read = {"row": "raw.rowid", "ragged": "ragged", "has_time": f"{when} IS NOT NULL", "at": spelling.instant}
    read |= parties | read_money(stage, source, given, options.decimal) | _context(stage, given)
    query = f"raw {spelling.joins} {joins}"
    if not (options.negative or reading.is_statement):
        options = replace(
            options, negative=_negative_rule(stage, source, f"SELECT {read['signed']} AS signed FROM {query}")
        )
    turned = _as_they_are(read) | _payer_to_payee(read, reading.is_statement, options)
    judged = _as_they_are(turned) | {
        "problem": first_problem(stage, read, reading.is_statement, options),
        "sender": f"coalesce(sender, {stage.bind(NO_COUNTERPARTY)} || receiver)",
        "receiver": f"coalesce(receiver, {stage.bind(NO_COUNTERPARTY)} || sender)",
    }
    kept = ["row", "problem", "sender", "receiver", "at", "amount", "currency", *(judged.keys() & OPTIONAL)]
    # What a file lacks and what it leaves blank hash alike.
    hashed = [*_HASHED, *(f"'{name}=' || {name}" for name in _HASHED_IF_THERE if name in judged)]
    digest = f"('0x' || left(sha1(concat_ws(chr(31), {', '.join(hashed)})), 16))::UBIGINT"
    for layer in (read, turned, judged, _as_they_are(kept) | {"file": stage.bind(source.file), "digest": digest}):
        selection = ", ".join(f'{expression} AS "{name}"' for name, expression in layer.items())
        query = f"(SELECT {selection} FROM {query})"
    lines.add(kept)
    stage.run(f"INSERT INTO lines BY NAME {query}")
    stage.run("DROP TABLE raw; DROP TABLE IF EXISTS instants; DROP TABLE identities")


def number_repeats(lines: Lines) -> None:
    """Identical rows in one file are separate payments, unless their own id says that they are one."""
    lines.stage.run("""UPDATE lines SET occurrence = repeats.number FROM (
            SELECT place, row_number() OVER (PARTITION BY file, digest ORDER BY label, value, payments, row) AS number
            FROM accepted SEMI JOIN (SELECT digest FROM lines GROUP BY ALL HAVING count(*) > 1) USING (digest)
            WHERE own_id IS NULL) AS repeats
        WHERE lines.rowid = place AND repeats.number > 1""")


def _negative_rule(stage: Stage, source: Source, amounts: str) -> str:
    """A few negative amounts are refunds and corrections. With many, the sign may mark debits: ask."""
    [(negative, rows)] = stage.rows(f"SELECT count(*) FILTER (signed < 0), count(*) FROM ({amounts})")
    if negative > FEW_NEGATIVE * rows:
        return "reject"
    if negative:
        source.table.notes.append(
            f"Took {counted(negative, 'negative amount')} as money going from the receiver to the sender. "
            "--negative sets another rule."
        )
    return "reverse"


def _as_they_are(names: Columns | list[str]) -> Columns:
    return {name: f'"{name}"' for name in names}


def _parties(stage: Stage, source: Source, given: Columns) -> tuple[Columns, str]:
    """The two accounts and what is said of them, and the joins that those need."""
    table, reading = source.table, source.reading
    stage.create("identities", "side VARCHAR, number VARCHAR, given VARCHAR, id VARCHAR, bank VARCHAR, country VARCHAR")
    read: Columns = {}
    joins = ""
    for side in ("account", "counterparty") if reading.is_statement else ("sender", "receiver"):
        read[side] = number = given.get(side) or stage.bind(reading.account if side == "account" else None)
        read |= {name: given[name] for name in (f"{side}_{part}" for part in ATTRIBUTES) if name in given}
        bank = f"coalesce({given.get(f'{side}_bank', 'NULL')}, '')"
        place = reading.columns.get(f"{side}_bank")
        are_bics = table.own_fields or (place is not None and names_bics(table.columns[place]))
        if _identify(stage, side, number, bank, are_bics):
            joins += f""" LEFT JOIN (FROM identities WHERE side = '{side}') AS {side}s
                ON {side}s.number = {number} AND {side}s.given = {bank}"""
            read[side] = f"coalesce({side}s.id, {number})"
            read[f"{side}_bank"] = f"{side}s.bank"
            read[f"{side}_country"] = f"coalesce({given.get(f'{side}_country', 'NULL')}, {side}s.country)"
    banks = [name for name in given if name.endswith("_bank")]
    if len(banks) == 1 and stage.value("SELECT 1 FROM identities WHERE given <> '' AND contains(id, '/') LIMIT 1"):
        table.notes.append(
            f"Warning: only one side's numbers come with a bank, so one account may have two ids, such as 123 and "
            f"BANK/123. Map the other side's bank too, or give --map {banks[0]}= to leave this one out."
        )
    return read, joins


def _identify(stage: Stage, side: str, number: str, bank: str, are_bics: bool) -> bool:
    """Fill `identities` for the distinct numbers that may not be their own ids, and say whether there were any."""
    unplain = f"""SELECT DISTINCT {number} AS number, {bank} AS given FROM raw
        WHERE ({bank} <> '' OR regexp_full_match({number}, {stage.bind(f"{MAY_BE_IBAN}|=.*")})) AND number NOT NULL"""
    accounts: list[Account] = []
    for batch in stage.batches(unplain, 200_000):
        accounts = [identify(*pair, are_bics) for pair in zip(batch["number"], batch["given"], strict=True)]
        found = dict(zip(Account._fields, zip(*accounts, strict=True), strict=True))
        stage.insert("identities", batch | found | {"side": [side] * len(accounts)})
    return bool(accounts)


def _context(stage: Stage, given: Columns) -> Columns:
    names = {"type": "type", "reference": "reference", "view": "view", "key": "key", "id": "own_id", "problem": "said"}
    read = {name: given[field] for field, name in names.items() if field in given}
    if count := given.get("count"):
        read["payments"] = f"CASE WHEN TRY_CAST({count} AS INTEGER) > 1 THEN TRY_CAST({count} AS INTEGER) END"
    if label := given.get("label"):
        read["label"] = is_set = f"{label} <> '0' AND lower({label}) NOT IN {stage.bind(_NOT_LABELLED)}"
        read |= {name: f"CASE WHEN {is_set} THEN {given[name]} END" for name in ("typology", "scheme") if name in given}
    return read


def _payer_to_payee(read: Columns, is_statement: bool, options: LoadOptions) -> Columns:
    turned = {"amount": "abs(signed)"}
    sides, swapped = ("sender", "receiver"), "signed < 0" if options.negative == "reverse" else "false"
    if is_statement:
        sides, swapped = ("account", "counterparty"), "sign > 0" if "sign" in read else "signed >= 0"
        turned["view"] = f"if({swapped}, '{CREDIT}', '{DEBIT}')"

    def said_of(side: str, part: str) -> str:
        if not part:
            return side
        # What is said of a party without an account belongs to no account.
        return f"if({side} IS NULL, NULL, {side}{part})" if side + part in read else "NULL::VARCHAR"

    for part in ("", *(f"_{name}" for name in ATTRIBUTES)):
        if any(side + part in read for side in sides):
            one, other = (said_of(side, part) for side in sides)
            turned[f"sender{part}"] = f"if({swapped}, {other}, {one})"
            turned[f"receiver{part}"] = f"if({swapped}, {one}, {other})"
    if names := [f"if({side} IS NULL, {side}_name, NULL)" for side in sides if f"{side}_name" in read]:
        turned["unnumbered"] = f"coalesce({', '.join(names)})"
    return turned
