"""SQL for the money of a row of `raw`: its signed amount, its currency, and its other figures."""

from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.mapping.columns import MONEY_FIELDS
from moneytrail.loaders.parsing.amounts import Amounts, read_amounts
from moneytrail.loaders.parsing.currencies import SHARED_SIGNS, UNNAMED, currency_code
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.stage import Stage

UNKNOWN_CURRENCY = "?"
_DEBITS = "d dr db dbit debit s soll af out outgoing sent withdrawal -"
_CREDITS = "c cr crdt credit h haben bij in incoming received deposit +"
_SIGNS = dict.fromkeys(_DEBITS.split(), -1) | dict.fromkeys(_CREDITS.split(), 1)


def read_money(stage: Stage, source: Source, given: dict[str, str], decimal: str | None) -> dict[str, str]:
    """`given` has the SQL of each field that the table has. So has the result, for the columns that it adds."""
    columns = {name: given[name] for name in (*MONEY_FIELDS, "value", "received_amount") if name in given}
    spelling = read_amounts(stage, list(columns.values()), source.table.decimal or decimal, source.table.place)
    source.reading.how |= dict.fromkeys(columns, spelling.how)
    figures: dict[str, str] = {name: spelling.number(text) for name, text in columns.items()}
    amount = f"coalesce({', '.join(given[name] for name in MONEY_FIELDS if name in given)})"
    read = {
        "has_amount": f"{amount} IS NOT NULL",
        "signed": figures.get("amount") or _debit_or_credit(stage, given, figures),
        "currency": _currency(stage, source, given.get("currency"), spelling, amount),
    }
    read |= {name: f"abs({figures[name]})" for name in ("value", "received_amount") if name in figures}
    read |= {name: _codes(stage, given[name]) for name in ("received_currency", "original_currency") if name in given}
    if source.reading.is_statement and "amount" in given and (field := _direction_field(stage, given)):
        read["sign"] = stage.lookup(f"lower({given[field]})", _SIGNS)
        source.reading.how[field] = "says debit or credit"
    return read


def _direction_field(stage: Stage, given: dict[str, str]) -> str | None:
    if "direction" in given or "type" not in given:
        return "direction" if "direction" in given else None
    share = stage.value(f"SELECT avg((lower({given['type']}) IN {stage.bind(list(_SIGNS))})::INT) FROM raw")
    return "type" if (share or 0) > 0.9 else None


def _debit_or_credit(stage: Stage, given: dict[str, str], figures: dict[str, str]) -> str:
    """The signed amount of a statement with two columns. Some banks write every debit with a minus."""
    debit, credit = (
        f"if(coalesce({given[name]}, '-') = '-', 0, {figures[name]})" if name in given else "0"
        for name in ("debit", "credit")
    )
    turned = -1 if stage.value(f"SELECT sum(sign({debit})) < 0 FROM raw") else 1
    return f"""CASE WHEN {debit} = 0 AND {credit} >= 0 THEN {credit}
        WHEN {credit} = 0 AND {turned} * {debit} > 0 THEN -abs({debit}) END"""


def _currency(stage: Stage, source: Source, column: str | None, spelling: Amounts, amount: str) -> str:
    """From beside the digits, from a column, or from the header or --currency."""
    named, default = _codes(stage, column) if column else "NULL", source.reading.currency
    beside = spelling.currency(amount)
    if not beside:
        return f"coalesce({named}, {stage.bind(default if default or column else UNNAMED)})"
    signs = {sign for _, sign in spelling.affixes.values() if sign}
    if signs & SHARED_SIGNS and not (column or default):
        sign = min(signs & SHARED_SIGNS).lower()
        raise LoadError(f"{source.table.name}: the sign {sign} stands for several currencies. Give --currency CODE.")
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
