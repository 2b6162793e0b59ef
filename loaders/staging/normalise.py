"""From a table's text to lines: accounts, an instant, an amount and a currency, or else the reason why not.

The table is looked at first, to learn its spellings. One query then converts every row, in three layers: the
values as read, the same turned to run from payer to payee, and the verdict on them.
"""

import re

from moneytrail.errors import Advised
from moneytrail.ledger.identifiers import FILLER, NO_COUNTERPARTY, RESPELT, Account, identify, names_bics
from moneytrail.loaders.errors import Choice, UnclearError
from moneytrail.loaders.formats.messages import BALANCE, CREDIT, DEBIT, NOT_BOOKED
from moneytrail.loaders.mapping import words
from moneytrail.loaders.mapping.columns import column_place
from moneytrail.loaders.mapping.meanings import Meanings, spare_columns
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES, MONEY_FIELDS, PARTS, TIME_FIELDS
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing import times
from moneytrail.loaders.parsing.days import order_shown
from moneytrail.loaders.parsing.row_money import read_money
from moneytrail.loaders.sources.table import DATE
from moneytrail.loaders.staging import legs, proofs
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.problems import SKIPPED, first_problem
from moneytrail.loaders.staging.raw import read_raw
from moneytrail.loaders.staging.rejects import drop_decorations
from moneytrail.loaders.staging.stage import Stage
from moneytrail.loaders.staging.tables import OPTIONAL
from moneytrail.runtime.text import counted, few

_NOT_LABELLED = ["0", "0.0", "-1", "false", "f", "no", "n", "normal", "legit", "legitimate", "licit", "clean", "none"]
_NOT_LABELLED += ["n/a", "null", "nan", "-"]
# Generated ids are made of these. Any change here would make every stored file look new.
_HASHED = ("sender", "receiver", 'epoch_us("at")', "amount", "currency")
_HASHED_IF_THERE = ("type", "reference", "own_id", "view", "key")
_FIGURES = (*MONEY_FIELDS, *TIME_FIELDS, "value", "received_amount", "balance", "fee")
_AS_THEY_COME = ("type", "reference", "view", "key", "marks", "ultimate_sender", "ultimate_receiver")
FEW_NEGATIVE = 0.05  # of a ledger's rows, and of its money
Columns = dict[str, str]  # name -> SQL


def normalise(lines: Lines, source: Source, zone: str) -> None:
    stage, table, reading = lines.stage, source.table, source.reading
    skips = [entry.partition("=")[::2] for entry in reading.options.skip if not table.own_fields]
    skipped = [(column_place(table, column.strip(), "--skip"), value.strip()) for column, value in skips]
    meanings = Meanings(stage, table, reading, spare_columns(table, reading))
    places = {*reading.columns.values(), *reading.second.values(), *meanings.spare, *(place for place, _ in skipped)}
    read_raw(stage, table, places, [place for name, place in reading.columns.items() if name in _FIGURES])
    day, clock = meanings.column("timestamp") or meanings.column("date"), meanings.column("time")
    _repeat_days(meanings)
    when = times.join_date_and_time(stage, day, clock)
    order = reading.options.date_format or _order_shown(meanings)
    spelling = times.read_times(stage, when, order, meanings.zone(zone), table.place)
    how = f"{spelling.how}; {reading.zone or zone} unless it says"
    reading.how |= {reading.columns[name]: how for name in TIME_FIELDS if name in reading.columns}
    reading.options = reading.options.adding(date_format=spelling.order or reading.options.date_format)
    read, joins = _parties(meanings)
    read |= {"row": "raw.rowid", "ragged": "ragged", "at": spelling.instant}
    read["has_time"] = f"coalesce({day or clock}, {when}) NOT NULL"
    read |= read_money(meanings) | _context(meanings) | _no_payments(meanings, read, skipped, bool(spelling.joins))
    if reading.options.statement_of and not reading.is_statement:
        read |= _own_side(meanings, read, f"raw {spelling.joins} {joins}")
    if not reading.is_statement and "sign" not in read:
        read |= _refunds(meanings, read, f"raw {spelling.joins} {joins}")
    rows = _select(read, f"raw {spelling.joins} {joins}")
    sign = read.get("sign")
    if not (reading.options.negative or reading.is_statement) and _has_negatives(stage, rows):
        unpaired = 'SELECT 1 FROM signs GROUP BY sender, receiver, "at", abs(signed) HAVING fsum(signed) <> 0 LIMIT 1'
        if sign or stage.value(unpaired):
            rule = _negative_rule(stage, source)
            # One account's own list has cash, cards and fees in it, as a statement does.
            is_one_sided = reading.options.keep_one_sided or rule == "absolute"
            reading.options = reading.options.adding(negative=rule, keep_one_sided=is_one_sided)
        else:  # every payment is there twice, as a debit and as a credit
            sign = f"sign({read['signed']})"
    turned = _as_they_are(read) | _payer_to_payee(read, reading.is_statement, reading.options)
    nobody = stage.bind(NO_COUNTERPARTY)
    judged = _as_they_are(turned) | {
        "problem": first_problem(stage, read, reading.is_statement, reading.options),
        "sender": f"coalesce(sender, {nobody} || receiver)",
        "receiver": f"coalesce(receiver, {nobody} || sender)",
    }
    kept = ["row", "problem", "sender", "receiver", "at", "amount", "currency", *(judged.keys() & OPTIONAL)]
    # What a file lacks and what it leaves blank hash alike.
    hashed = [*_HASHED, *(f"'{name}=' || {name}" for name in _HASHED_IF_THERE if name in judged)]
    digest = f"('0x' || left(sha1(concat_ws(chr(31), {', '.join(hashed)})), 16))::UBIGINT"
    last = _as_they_are(kept) | {"file": stage.bind(source.file), "digest": digest}
    lines.add(kept)
    stage.run(f"INSERT INTO lines BY NAME {_select(last, _select(judged, _select(turned, rows)))}")
    if table.own_fields:
        proofs.prove_message(table, reading.options)
    else:
        summaries = drop_decorations(lines, source)
        proofs.prove(meanings, source.file, rows, read.keys(), summaries)
        legs.join_legs(lines, meanings, source.file, sign)
    stage.run("DROP TABLE raw; DROP TABLE IF EXISTS instants; DROP TABLE identities")


def number_repeats(lines: Lines) -> None:
    """Identical rows in one file are separate payments, unless their own id says that they are one."""
    lines.stage.run("""UPDATE lines SET occurrence = repeats.number FROM (
            SELECT place, row_number() OVER (PARTITION BY file, digest ORDER BY label, value, payments, row) AS number
            FROM accepted SEMI JOIN (SELECT digest FROM lines GROUP BY ALL HAVING count(*) > 1) USING (digest)
            WHERE own_id IS NULL) AS repeats
        WHERE lines.rowid = place AND repeats.number > 1""")


def _order_shown(meanings: Meanings) -> str | None:
    """Of day and month, where the payments' own dates leave it open."""
    table, columns = meanings.table, meanings.reading.columns
    if not table.is_short:
        return None
    own = table.sample(next(columns[name] for name in TIME_FIELDS if name in columns))
    others = [cell for place in meanings.spare for cell in table.sample(place) if DATE.fullmatch(cell)]
    return order_shown(" ".join(own), " ".join([table.title, *others]), are_sorted="balance" in columns)


def _repeat_days(meanings: Meanings) -> None:
    """A statement may give the date only in a day's first row. The balance of each further row then proves it."""
    day, balance = (meanings.reading.columns.get(name) for name in ("date", "balance"))
    if day is None or balance is None or "balances" in meanings.reading.options.accept:
        return
    # A row of totals has both a debit and a credit.
    figures = " + ".join(
        f"regexp_matches(concat({one}), '[1-9]')::INT" for one in map(meanings.column, MONEY_FIELDS) if one
    )
    meanings.stage.run(f"""UPDATE raw SET c{day} = above.day FROM (
            SELECT rowid AS row, last_value(c{day} IGNORE NULLS) OVER (ORDER BY rowid) AS day,
                lag(c{balance}) OVER (ORDER BY rowid) AS balance FROM raw) AS above
        WHERE raw.rowid = above.row AND c{day} IS NULL AND c{balance} <> above.balance
            AND {figures} = 1 AND regexp_matches(above.day, '[0-9]')""")


def _own_side(meanings: Meanings, read: Columns, rows: str) -> Columns:
    """One account's list of payers and payees may name only its holder on its own side, or no one."""
    owner, way = identify(meanings.reading.options.statement_of or "").id, read.get("sign", read["signed"])
    if turned := _by_holders_sign(meanings, read, rows, owner, way):
        return turned
    own = f"if({way} < 0, {read['sender']}, {read['receiver']})"
    [(names, is_paying)] = meanings.stage.rows(
        f"SELECT list(DISTINCT nullif({own}, $owner))[:3], bool_or({way} < 0) FROM {rows} WHERE {meanings.is_dated}",
        owner=owner,
    )
    names = list(filter(None, names or ()))
    if not is_paying or len(names) > 1 or re.search(r"[\d@]", "".join(names)):
        return {}
    meanings.reading.options = meanings.reading.options.adding(keep_one_sided=True)
    sides = {"sender": "<", "receiver": ">="}
    return {side: f"if({way} {test} 0, {meanings.stage.bind(owner)}, {read[side]})" for side, test in sides.items()}


def _by_holders_sign(meanings: Meanings, read: Columns, rows: str, owner: str, way: str) -> Columns:
    """A request for money may have the one who asked first. Then the sign says whether the holder paid."""
    holder, sender, receiver = meanings.stage.bind(owner), read["sender"], read["receiver"]
    is_crossed = f"{sender} <> {receiver} AND if({way} < 0, {receiver}, {sender}) = {holder}"
    [(crossed, paid, received)] = meanings.stage.rows(f"""SELECT count(*) FILTER ({is_crossed}),
        count(*) FILTER ({way} < 0 AND {sender} = {holder}), count(*) FILTER ({way} > 0 AND {receiver} = {holder})
        FROM {rows}""")
    if not crossed:
        return {}
    if meanings.reading.options.negative or not (paid and received and paid + received > crossed):
        return {"sender": sender}  # a ledger like any other
    meanings.reading.options = meanings.reading.options.adding(negative="absolute", keep_one_sided=True)
    meanings.table.notes.append(f"In {counted(crossed, 'row')} the sign, and not the order, says whether {owner} paid.")
    return {"sender": f"if({is_crossed}, {receiver}, {sender})", "receiver": f"if({is_crossed}, {sender}, {receiver})"}


def _refunds(meanings: Meanings, read: Columns, rows: str) -> Columns:
    """A gateway lists a refund with the customer and the merchant where its sale has them, and with no sign."""
    reading, kind, stage = meanings.reading, meanings.column("type"), meanings.stage
    kinds = meanings.values(reading.columns["type"]) if kind and not meanings.table.own_fields else []
    sales, refunds = ([one for one in kinds if re.fullmatch(name, one)] for name in (words.SALE, words.REFUND))
    if not (sales and refunds) or reading.options.negative not in (None, "reverse"):
        return {}
    is_sale, is_refund = (f"{kind} IN {stage.bind(values)}" for values in (sales, refunds))
    paid = _select(
        {name: read[name] for name in ("sender", "receiver", "signed")} | {"s": is_sale, "r": is_refund}, rows
    )
    if not stage.value(f"""WITH paid AS {paid} SELECT min(signed) >= 0 AND bool_and(receiver IN (SELECT receiver
            FROM paid WHERE s) AND sender NOT IN (SELECT receiver FROM paid WHERE s AND receiver NOT NULL)) FILTER (r)
        FROM paid"""):
        return {}
    reading.options = reading.options.adding(negative="reverse")
    said = f"Took {few(refunds, 3)} as going from the receiver to the sender, as its parties are those of a sale."
    meanings.table.notes.append(Advised(said, "--negative absolute leaves them as they are."))
    return {"signed": f"if({is_refund}, -1, 1) * ({read['signed']})"}


def _has_negatives(stage: Stage, rows: str) -> bool:
    """If so, fill `signs`."""
    if not stage.value(f'SELECT 1 FROM {rows} WHERE if(signed < 0, "at" NOT NULL AND isfinite(signed), false) LIMIT 1'):
        return False
    stage.run(f"""CREATE OR REPLACE TABLE signs AS SELECT sender, receiver, "at", currency, signed FROM {rows}
        WHERE "at" NOT NULL AND isfinite(signed) AND signed <> 0""")
    return True


def _negative_rule(stage: Stage, source: Source) -> str:
    """A few small negative amounts are refunds. Otherwise the sign may only mark what one account paid."""
    [(negative, count, owners, owner, is_paying_only)] = stage.rows("""
        SELECT count(*) FILTER (signed < 0), count(*), count(DISTINCT if(signed < 0, sender, receiver)),
            min(if(signed < 0, sender, receiver)),
            bool_and(sender IN (SELECT receiver FROM signs WHERE signed > 0)
                AND sender NOT IN (SELECT sender FROM signs WHERE signed > 0 AND sender NOT NULL)) FILTER (signed < 0)
        FROM signs""")
    if owners == 1 and negative < count:
        source.table.notes.append(f"Negative amounts are those that {owner} paid, so they run from sender to receiver.")
        return "absolute"
    share = stage.value("""SELECT max(share) FROM (
        SELECT sum(-signed) FILTER (signed < 0) / sum(abs(signed)) AS share FROM signs GROUP BY currency)""")
    if negative > FEW_NEGATIVE * count or share > FEW_NEGATIVE or is_paying_only:
        raise UnclearError(
            f"{source.table.name}: {negative:,} of {counted(count, 'amount')} are negative, with {share:.0%} of the "
            f"money{', and all their senders are otherwise only paid' if is_paying_only else ''}. "
            "If the signs are one party's, name it with --statement-of, or map account and counterparty.",
            Choice("they run from the receiver to the sender", negative="reverse"),
            Choice("they run from the sender to the receiver", negative="absolute"),
            Choice("they are mistakes", negative="reject"),
        )
    source.table.notes.append(
        Advised(
            f"Took {counted(negative, 'negative amount')}, with {share:.2%} of the money, as going from the "
            "receiver to the sender.",
            "--negative sets another rule.",
        )
    )
    return "reverse"


def _select(columns: Columns, rows: str) -> str:
    return f"""(SELECT {", ".join(f'{expression} AS "{name}"' for name, expression in columns.items())} FROM {rows})"""


def _as_they_are(names: Columns | list[str]) -> Columns:
    return {name: f'"{name}"' for name in names}


def _parties(meanings: Meanings) -> tuple[Columns, str]:
    """The two accounts and what is said of them, and the joins that those need."""
    stage, table, reading, column = meanings.stage, meanings.table, meanings.reading, meanings.column
    stage.create("identities", "side VARCHAR, number VARCHAR, given VARCHAR, id VARCHAR, bank VARCHAR, country VARCHAR")
    read: Columns = {"has_filler": "false"}
    joins = ""
    for side in ("account", "counterparty") if reading.is_statement else ("sender", "receiver"):
        number = column(side) or stage.bind(reading.account if side == "account" else None)
        if side in reading.second:
            number = f"coalesce({number}, raw.c{reading.second[side]})"
            reading.how[reading.second[side]] = f"the {side}, where that is blank"
        read[side] = number
        read |= {name: text for name in (f"{side}_{part}" for part in ATTRIBUTES) if (text := column(name))}
        named, place = column(f"{side}_bank") or "NULL", reading.columns.get(f"{side}_bank")
        bic = column(f"{side}_bic") or (named if place is not None and names_bics(table.columns[place]) else "NULL")
        bank = f"coalesce({bic}, {named}, '')"
        if _identify(stage, side, number, bank, f"{bic} NOT NULL"):
            joins += f""" LEFT JOIN (FROM identities WHERE side = '{side}') AS {side}s
                ON {side}s.number = {number} AND {side}s.given = {bank}"""
            read[side] = f"if({side}s.number IS NULL, {number}, {side}s.id)"
            read["has_filler"] += f" OR ({side}s.number NOT NULL AND {side}s.id IS NULL)"
            read[f"{side}_bank"] = f"{side}s.bank"
            read[f"{side}_country"] = f"coalesce({column(f'{side}_country') or 'NULL'}, {side}s.country)"
    return read, joins


def _identify(stage: Stage, side: str, number: str, bank: str, is_bic: str) -> bool:
    """Fill `identities` for the distinct numbers that may not be their own ids, and say whether there were any."""
    filler = {"account": "", "counterparty": f"{FILLER}|{words.NO_PARTY}"}.get(side, FILLER)
    unplain = f"""SELECT {number} AS number, {bank} AS given, bool_or({is_bic}) AS is_bic FROM raw
        WHERE ({bank} <> '' OR regexp_full_match({number}, $odd)) AND {number} NOT NULL GROUP BY 1, 2"""
    accounts: list[tuple[str | None, ...]] = []
    is_filler = re.compile(filler).fullmatch
    for batch in stage.batches(unplain, 200_000, odd=f"{RESPELT}|{filler}"):
        accounts = [(None,) * 3 if is_filler(one[0]) else identify(*one) for one in zip(*batch.values(), strict=True)]
        found = dict(zip(Account._fields, zip(*accounts, strict=True), strict=True))
        stage.insert(
            "identities", found | {"number": batch["number"], "given": batch["given"], "side": [side] * len(accounts)}
        )
    return bool(accounts)


def _context(meanings: Meanings) -> Columns:
    column = meanings.column
    read = {name: text for name in _AS_THEY_COME if (text := column(name))}
    if own_id := column("id"):
        read["own_id"] = own_id
    if count := column("count"):
        read["payments"] = f"CASE WHEN TRY_CAST({count} AS INTEGER) > 1 THEN TRY_CAST({count} AS INTEGER) END"
    if label := column("label"):
        read["label"] = is_set = f"{label} <> '0' AND lower({label}) NOT IN {meanings.stage.bind(_NOT_LABELLED)}"
        read |= {
            name: f"CASE WHEN {is_set} THEN {text} END" for name in ("typology", "scheme") if (text := column(name))
        }
    return read


def _no_payments(meanings: Meanings, parties: Columns, skipped: list[tuple[int, str]], has_odd_dates: bool) -> Columns:
    """`said` is why the file itself, or the user, leaves a row out. `is_summary` marks a balance or a total."""
    stage, column = meanings.stage, meanings.column
    if meanings.table.own_fields:
        return {"said": column("problem") or "NULL", "is_summary": "false"}
    reasons = {f"coalesce(raw.c{place}, '') = {stage.bind(value)}": SKIPPED for place, value in skipped}
    reasons[meanings.not_booked() or "false"] = NOT_BOOKED
    if (has_odd_dates or meanings.reading.is_statement) and (day := column("timestamp") or column("date")):
        # A pending row may have no date, or its status there.
        for text in filter(None, (day, column("status"), column("type"))):
            undated = f"SELECT DISTINCT {text} FROM raw WHERE NOT coalesce({meanings.is_dated}, false) LIMIT 100"
            if pending := [value for value in stage.values(undated) if value and words.is_booked(value) is False]:
                reasons[f"{text} IN {stage.bind(pending)} AND NOT coalesce({meanings.is_dated}, false)"] = NOT_BOOKED
    sides = [side for side in ("counterparty", "sender", "receiver") if side in parties]
    texts = [*filter(None, map(column, (*sides, "reference", "type"))), *(f"raw.c{place}" for place in meanings.spare)]
    summary, lacks_party = stage.bind(words.SUMMARY), " OR ".join(f"{parties[side]} IS NULL" for side in sides)
    says = " OR ".join(["false", *(f"regexp_full_match({text}, {summary})" for text in texts)])
    named = f"regexp_full_match({parties['counterparty']}, {summary})" if "counterparty" in parties else "false"
    return {
        "said": f"CASE {' '.join(f'WHEN {test} THEN {stage.bind(why)}' for test, why in reasons.items())} END",
        "is_summary": f"CASE WHEN {lacks_party} THEN {says} ELSE {named} END",
    }


def _payer_to_payee(read: Columns, is_statement: bool, options: LoadOptions) -> Columns:
    turned = {"amount": "abs(signed)"}
    sides, swapped = ("sender", "receiver"), "signed < 0" if options.negative == "reverse" else "false"
    if is_statement:
        sides = ("account", "counterparty")
        swapped = "signed > 0 OR (signed = 0 AND sign > 0)" if "sign" in read else "signed >= 0"
        turned["view"] = f"if({swapped}, '{CREDIT}', '{DEBIT}')"
        turned |= {"marks": f"'{BALANCE}:' || balance"} if "balance" in read else {}

    def said_of(side: str, part: str) -> str:
        if not part:
            return side
        # What is said of a party without an account belongs to no account.
        return f"if({side} IS NULL, NULL, {side}{part})" if side + part in read else "NULL::VARCHAR"

    for part in PARTS:
        if any(side + part in read for side in sides):
            one, other = (said_of(side, part) for side in sides)
            turned[f"sender{part}"] = f"if({swapped}, {other}, {one})"
            turned[f"receiver{part}"] = f"if({swapped}, {one}, {other})"
    if names := [f"if({side} IS NULL, {side}_name, NULL)" for side in sides if f"{side}_name" in read]:
        turned["unnumbered"] = f"coalesce({', '.join(names)})"
    return turned
