"""The reasons to reject a row, in the order in which they are tried, and what to do about each."""

from collections.abc import Collection

from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing import amounts, times
from moneytrail.loaders.parsing.row_money import UNKNOWN_CURRENCY
from moneytrail.loaders.staging.stage import Stage

SUMMARY = "a balance or total"
CONFLICT = "a conflict: the same id with different content"
SUMMARY_WORDS = (
    r"(?i)((grand|sub)[ -]?)?totals?:?|(sum|summe|gesamt|gesamtsumme|totale|totaal|suma|somme):?"
    r"|(opening|closing|starting|ending|previous|new) balance\b.*|balance (b/?f|c/?f|(brought|carried) forward)\b.*"
    r"|(anfangs|end|schluss)saldo\b.*"
)
_BAD_DATE, _BAD_AMOUNT, _NEGATIVE = "a date that cannot be read", "an amount that cannot be read", "a negative amount"
_RAGGED, _ROUNDED = "more cells than the header has, or no valid record", "an account number rounded, as in 1.2E+17"
ADVICE = {
    _BAD_DATE: "Check --map timestamp=COLUMN and --date-format.",
    _BAD_AMOUNT: "Check --map amount=COLUMN and --decimal.",
    _NEGATIVE: "If this is a statement, map account and counterparty. If not, give --negative reverse or absolute.",
    _RAGGED: "A cell that holds the separator needs quotation marks around it.",
    _ROUNDED: "A spreadsheet has lost its digits. Export the file again, with that column as text.",
    "no currency": "Name the one that is meant with --currency CODE.",
    **dict.fromkeys(("no sender", "no receiver"), "If these are cash, fees or cards, give --keep-one-sided."),
    CONFLICT: "Nothing is ever overwritten. If that column is no unique id, give --map id= to leave it out. "
    "If an earlier import was wrong, take it back with `moneytrail unload`.",
}
_ONE_SIDED = r"(?i)(^|[^a-z])(cash|atm|fees?|card|pos|interest|charges?|deposit|withdrawal)($|[^a-z])"


def first_problem(stage: Stage, columns: Collection[str], is_statement: bool, options: LoadOptions) -> str:
    """SQL for the reason to reject a row that has these columns; null where there is none."""
    words = [name for name in ("type", "reference") if name in columns]
    checks = {"ragged": _RAGGED, "NOT has_time": "no date"}
    if is_statement:
        text = f"coalesce({', '.join(['counterparty', *reversed(words)])})"
        checks[f"regexp_full_match({text}, {stage.bind(SUMMARY_WORDS)})"] = SUMMARY
    checks |= {
        '"at" IS NULL': _BAD_DATE,
        f"\"at\" NOT BETWEEN '{times.EARLIEST}' AND '{times.LATEST}'": "a date before 1970 or after 2099",
        "NOT has_amount": "no amount",
        "amount IS NULL OR NOT isfinite(amount)": _BAD_AMOUNT,
        amounts.TOO_LONG: "an amount of more than 15 digits",
        "currency IS NULL": "no currency",
        f"currency = '{UNKNOWN_CURRENCY}'": "a currency that is not known, or two for one amount",
        "sender IS NULL AND receiver IS NULL": "neither sender nor receiver",
    }
    for side in ("sender", "receiver"):
        checks[rf"contains({side}, 'E+') AND regexp_full_match({side}, '\d[.,]\d+E\+\d+')"] = _ROUNDED
        if not (is_statement or options.keep_one_sided or "view" in columns):
            text = f"concat_ws(' ', {', '.join([*words, 'NULL'])})"
            checks[f"{side} IS NULL AND NOT regexp_matches({text}, '{_ONE_SIDED}')"] = f"no {side}"
    if is_statement:
        checks["account IS NULL"] = "no account"
    elif options.negative == "reject":
        checks["signed < 0"] = _NEGATIVE
    if "sign" in columns:
        checks["sign IS NULL OR (sign > 0 AND signed < 0)"] = "neither clearly debit nor credit"
    cases = f"CASE {' '.join(f'WHEN {test} THEN {stage.bind(reason)}' for test, reason in checks.items())} END"
    return f"coalesce(said, {cases})" if "said" in columns else cases
