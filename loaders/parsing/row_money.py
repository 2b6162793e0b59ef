"""SQL for the money of a row of `raw`: its signed amount, its currency, and its other figures."""

import re
from functools import partial

from moneytrail.loaders.errors import Choice, LoadError, UnclearError
from moneytrail.loaders.mapping import words
from moneytrail.loaders.mapping.contents import NOTHING
from moneytrail.loaders.mapping.glossary import words_of
from moneytrail.loaders.mapping.meanings import Meanings
from moneytrail.loaders.mapping.vocabulary import MONEY_FIELDS
from moneytrail.loaders.parsing.amounts import Amounts, read_amounts
from moneytrail.loaders.parsing.currencies import MINOR_DIGITS, SHARED_SIGNS, UNNAMED, currency_code, known_currency
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.text import name_key

UNKNOWN_CURRENCY = "?"


def read_money(meanings: Meanings) -> dict[str, str]:
    """SQL for a row's money, by name.

    On a statement, `signed` is positive for money in. In a ledger it is negative only where the file's figure is.
    `sign` is there if the file calls rows debits (-1) and credits (1).
    """
    stage, table, reading = meanings.stage, meanings.table, meanings.reading
    meanings.find_second_amount()
    texts = {name: text for name in (*MONEY_FIELDS, "value", "received_amount") if (text := meanings.column(name))}
    mark = table.decimal or reading.options.decimal
    spelling = read_amounts(stage, [*texts.values()], mark, table.place, partial(_minor_digits, meanings))
    reading.how |= {reading.columns[name]: spelling.how for name in texts}
    if spelling.is_settled:
        reading.options = reading.options.adding(decimal=spelling.marks[0])
    figures = {name: spelling.number(text) for name, text in texts.items()}
    for name in ("balance", "fee"):
        if text := meanings.column(name):
            figures[name] = read_amounts(stage, [text], spelling.marks[0], table.place).number(text)
    if side := meanings.side_of_balance():
        sign = stage.lookup(f"raw.c{side}", words.directions(meanings.values(side)))
        figures["balance"] = f"coalesce({sign} * abs({figures['balance']}), {figures['balance']})"
    amount = f"coalesce({', '.join(texts[name] for name in MONEY_FIELDS if name in texts)})"
    read = {"has_amount": f"{amount} IS NOT NULL", "currency": _currency(meanings, spelling, amount)}
    read |= _signed(meanings, texts, figures)
    read |= {name: figures[name] for name in ("balance", "fee") if name in figures}
    if decimals := meanings.decimals(amount, read["currency"]):
        for name in read.keys() & {"signed", "balance", "fee"}:
            read[name] = _scaled(read[name], decimals)
    others = {name: meanings.column(name) for name in ("received_currency", "original_currency")}
    read |= {name: _codes(stage, text) for name, text in others.items() if text}
    # --scale is not for a value: beside amounts in wei, that is in whole dollars.
    for name, given, currency in (
        ("value", None, stage.bind(reading.value_currency)),
        ("received_amount", reading.options.scale, read.get("received_currency", read["currency"])),
    ):
        if name in figures:
            scale, figure = reading.scales.get(name) if given is None else given, f"abs({figures[name]})"
            read[name] = _scaled(figure, meanings.digits(scale, currency)) if scale else figure
    return read


def _minor_digits(meanings: Meanings) -> int | None:
    """The decimals of the table's currencies, if they agree. Scaled amounts, and tokens, may have any number."""
    reading = meanings.reading
    named = meanings.values(reading.columns["currency"]) if "currency" in reading.columns else [reading.currency or ""]
    digits = {MINOR_DIGITS.get(code, 2) if code else None for code in map(known_currency, named)}
    return digits.pop() if len(digits) == 1 and not (reading.scales or reading.options.scale) else None


def _scaled(figure: str, decimals: str) -> str:
    return f"printf('%.15g', ({figure}) / 10 ** ({decimals}))::DOUBLE"


def _signed(meanings: Meanings, texts: dict[str, str], figures: dict[str, str]) -> dict[str, str]:
    is_statement = meanings.reading.is_statement
    if "amount" in texts:
        number, sign = figures["amount"], meanings.direction(figures["amount"])
        if not is_statement:
            return {"signed": number} | ({"sign": sign} if sign else {})
        if not sign:
            return {"signed": f"-({number})" if _positive_is_out(meanings, number) else number}
    else:
        debit, credit = (
            f"if(regexp_full_match(coalesce({texts[name]}, '-'), '{NOTHING}'), 0, {figures[name]})"
            if name in texts
            else "0"
            for name in ("debit", "credit")
        )
        sign = f"if({debit} = 0, 1, -1)"
        number = f"CASE WHEN {debit} = 0 THEN {credit} WHEN {credit} = 0 THEN {debit} END"
    usual = _usual_signs(meanings, sign, number)
    if is_statement and meanings.reading.options.negative == "absolute":
        number, usual = f"abs({number})", {}
    factors = {side: usual.get(side, 1) * (side if is_statement else 1) for side in (-1, 1)}
    return {"sign": sign, "signed": f"({number}) * if({sign} = -1, {factors[-1]}, {factors[1]})"}


def _usual_signs(meanings: Meanings, sign: str, number: str) -> dict[int, int]:
    """Some banks write every debit, or every credit, with a minus. A figure with the other sign is a refund."""
    found = meanings.stage.rows(f"""SELECT side, count(*) FILTER (number < 0), count(*) FILTER (number > 0), sum(number)
        FROM (SELECT {sign} AS side, {number} AS number FROM raw WHERE {meanings.is_dated})
        WHERE side NOT NULL AND number <> 0 GROUP BY ALL ORDER BY side""")
    usual: dict[int, int] = {}
    for side, negative, positive, total in found:
        usual[side] = -1 if (negative, -total) > (positive, 0) and (side < 0 or not positive) else 1
        if (side, negative, positive, usual.get(-1)) == (1, 1, 0, 1) and meanings.reading.is_statement:
            if not meanings.reading.options.negative:
                raise UnclearError(
                    f"{meanings.table.name}: its only credit is negative, {total:,.2f}.",
                    Choice("that is money in", negative="absolute"),
                    Choice("it takes a credit back", negative="reverse"),
                )
            usual[side] = 1
    return usual


def _positive_is_out(meanings: Meanings, number: str) -> bool:
    """A card's statement has its purchases positive. Only the wording of its rows gives that away."""
    reading, table = meanings.reading, meanings.table
    if reading.options.positive:
        return reading.options.positive == "out"
    places = [place for name, place in reading.columns.items() if name in ("type", "reference", "counterparty")]
    cells = [f"raw.c{place}" for place in (*places, *meanings.spare)]
    spends = " OR ".join(["false", *(f"regexp_full_match({cell}, '{words.SPENDING}')" for cell in cells)])
    repays = " OR ".join(["false", *(f"regexp_matches({cell}, '{words.REPAYMENT}')" for cell in cells)])
    [(against, agreeing, repaid, positive, negative)] = meanings.stage.rows(f"""
        SELECT count(*) FILTER (says = -sign), count(*) FILTER (says = sign), bool_or(says > 0 AND sign < 0),
            count(*) FILTER (sign > 0), count(*) FILTER (sign < 0)
        FROM (SELECT sign({number}) AS sign, CASE WHEN {spends} THEN -1 WHEN {repays} THEN 1 END AS says FROM raw)""")
    kinds = set(map(name_key, meanings.values(reading.columns["type"]) if "type" in reading.columns else ()))
    has_cards_types = "payment" in kinds and not kinds.isdisjoint({"sale", "charge"})
    is_card = has_cards_types or any(words_of(name) & {"card", "merchant"} for name in table.columns)
    if (against + is_card > 1 or (repaid and positive > negative)) and not agreeing and negative:
        reading.options = reading.options.adding(positive="out")
        table.notes.append("Took positive amounts as money out: purchases are positive here, as on a card's statement.")
        return True
    is_like_card = not agreeing and (positive > negative if is_card else _has_a_cards_shape(meanings, number))
    if against > agreeing or is_like_card:
        hint = "its columns or types are a card's" if is_card else "the negative ones are large, as repayments are"
        hint = f"the wording of {against:,} contradicts their sign" if against else hint
        raise UnclearError(
            f"{table.name} may be a card's statement: {positive:,} of its amounts are positive and {negative:,} "
            f"negative, and {hint}.",
            *(Choice(f"a positive amount is money {way}", positive=way) for way in ("out", "in")),
            *meanings.likely_directions(),
        )
    return False


def _has_a_cards_shape(meanings: Meanings, number: str) -> bool:
    """Many small amounts one way and a few large ones back, with no balance, fee or account number to say more."""
    columns = meanings.reading.columns
    parties = meanings.table.sample(columns["counterparty"]) if "counterparty" in columns else []
    if columns.keys() & {"balance", "fee"} or any(re.fullmatch(r"\S*[\d@]\S*|[A-Z]{2}\d\d .*", one) for one in parties):
        return False
    shape = f"""SELECT count(*) FILTER (n > 0) >= 3 * count(*) FILTER (n < 0) AND -min(n) > 2 * median(n) FILTER (n > 0)
        FROM (SELECT {number} AS n FROM raw WHERE {meanings.is_dated})"""
    return bool(meanings.stage.value(shape))


def _currency(meanings: Meanings, spelling: Amounts, amount: str) -> str:
    """From beside the digits, from a column, or from the header or --currency."""
    stage, column = meanings.stage, meanings.column("currency")
    named, default = _codes(stage, column) if column else "NULL", meanings.reading.currency
    beside = spelling.currency(amount)
    if not beside:
        return f"coalesce({named}, {stage.bind(default if default or column else UNNAMED)})"
    signs = {sign for _, sign in spelling.affixes.values() if sign}
    if signs & SHARED_SIGNS and not (column or default):
        sign = min(signs & SHARED_SIGNS).lower()
        raise LoadError(
            f"{meanings.table.name}: the sign {sign} stands for several currencies.", "Give --currency CODE."
        )
    codes = {"USD" if sign == "$" else sign for sign in signs}
    # Where some amounts carry the file's one sign, the bare ones are in that currency too.
    of_bare = default or (codes.pop() if len(codes) == 1 and not column else None)
    return f"""CASE WHEN {beside} IS NULL THEN coalesce({named}, {stage.bind(of_bare)})
        WHEN {beside} = '$' THEN coalesce({named}, {stage.bind(default or "USD")})
        WHEN {beside} IN {stage.bind(sorted(SHARED_SIGNS))} THEN coalesce({named}, {stage.bind(default)})
        WHEN {beside} <> {named} THEN '{UNKNOWN_CURRENCY}' ELSE {beside} END"""


def _codes(stage: Stage, column: str) -> str:
    commonest = f"SELECT {column} FROM raw WHERE strlen({column}) < 60 GROUP BY ALL ORDER BY count(*) DESC LIMIT 1000"
    known = {text: code for text in stage.values(commonest) if (code := currency_code(text))}
    return f"CASE WHEN {column} IS NOT NULL THEN coalesce({stage.lookup(column, known)}, '{UNKNOWN_CURRENCY}') END"
