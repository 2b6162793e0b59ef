"""The reasons to reject a row, in the order in which they are tried, and what to do about each."""

from collections.abc import Collection

from moneytrail.loaders.formats.messages import NO_PAYMENT, NOT_BOOKED, NOT_SENT, REVERSAL
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing import amounts, times
from moneytrail.loaders.parsing.row_money import UNKNOWN_CURRENCY
from moneytrail.loaders.staging.stage import Stage

SUMMARY = "a balance or total"
CONFLICT = "a conflict: the same id with different content"
SKIPPED = "skipped, as --skip says"
OTHER_LEG = "the other leg of a payment"
BATCH_TOTAL = "the total of a batch whose payments are loaded one by one"
TANGLED = "a journal entry with several debits and several credits"
# Rows left out for these reasons say nothing against their file.
BY_RULE = [REVERSAL, NOT_BOOKED, NOT_SENT, NO_PAYMENT, SKIPPED, OTHER_LEG, BATCH_TOTAL]
NO_AMOUNT, _TOO_LONG = "no amount", "an amount of more than 15 digits"
_NO_SIDE = "neither clearly debit nor credit"
_BAD_DATE, _BAD_AMOUNT, _NEGATIVE = "a date that cannot be read", "an amount that cannot be read", "a negative amount"
_RAGGED, _ROUNDED = "more cells than the header has, or no valid record", "an account number rounded, as in 1.2E+17"
_ERROR = "a spreadsheet's error in place of an account"
# What to mend in the file; then what to give on the command line.
MENDS = {
    TANGLED: "It does not say who paid whom. Export those payments with both accounts in one row.",
    _RAGGED: "A cell that holds the separator needs quotation marks around it.",
    _ROUNDED: "A spreadsheet has lost its digits. Export the file again, with that column as text.",
}
ADVICE = {
    _BAD_DATE: "Check --map timestamp=COLUMN and --date-format.",
    _BAD_AMOUNT: "Check --map amount=COLUMN and --decimal.",
    _NEGATIVE: "If this is a statement, map account and counterparty. If not, give --negative reverse or absolute.",
    _TOO_LONG: "If amounts are in a smallest unit, such as wei, give its decimals with --scale.",
    _NO_SIDE: "Name the words with --debit-word and --credit-word.",
    "no currency": "Name the one that is meant with --currency CODE.",
    **dict.fromkeys(("no sender", "no receiver"), "If these are cash, fees or cards, give --keep-one-sided."),
    CONFLICT: "Nothing is ever overwritten, and these look like corrections. "
    "If that column is no unique id, give --map id= to leave it out. "
    "If an earlier import was wrong, take it back with `moneytrail unload`.",
}
_WITH_EXPONENT, _ERROR_CELL = r"\d([.,]\d+)?[eE]\+\d+", "#(DIV/0|REF|VALUE|NUM|NULL|NAME)[!?]|#{3,}"
_ONE_SIDED = r"(?i)(^|[^a-z])(cash|atm|fees?|card|pos|interest|charges?|deposit|withdrawal)($|[^a-z])"


def first_problem(stage: Stage, columns: Collection[str], is_statement: bool, options: LoadOptions) -> str:
    """SQL for the reason to reject a row that has these columns; null where there is none."""
    words = [name for name in ("type", "reference") if name in columns]
    checks = {
        "ragged": _RAGGED,
        "NOT has_time": "no date",
        "is_summary": SUMMARY,
        '"at" IS NULL': _BAD_DATE,
        f"\"at\" NOT BETWEEN '{times.EARLIEST}' AND '{times.LATEST}'": "a date before 1970 or after 2099",
        "NOT has_amount": NO_AMOUNT,
        "amount IS NULL OR NOT isfinite(amount)": _BAD_AMOUNT,
        amounts.TOO_LONG: _TOO_LONG,
        "currency IS NULL": "no currency",
        f"currency = '{UNKNOWN_CURRENCY}'": "a currency that is not known, or two for one amount",
        "sender IS NULL AND receiver IS NULL": "neither sender nor receiver",
    }
    for side in ("sender", "receiver"):
        checks[f"contains({side}, '+') AND regexp_full_match({side}, '{_WITH_EXPONENT}')"] = _ROUNDED
        checks[f"starts_with({side}, '#') AND regexp_full_match({side}, '{_ERROR_CELL}')"] = _ERROR
        if not (is_statement or options.keep_one_sided or "view" in columns):
            text = f"concat_ws(' ', {', '.join([*words, 'NULL'])})"
            checks[f"{side} IS NULL AND NOT has_filler AND NOT regexp_matches({text}, '{_ONE_SIDED}')"] = f"no {side}"
    if is_statement:
        checks["account IS NULL"] = "no account"
    elif options.negative == "reject":
        checks["signed < 0"] = _NEGATIVE
    if is_statement and "sign" in columns:
        checks["sign IS NULL"] = _NO_SIDE
    cases = f"CASE {' '.join(f'WHEN {test} THEN {stage.bind(reason)}' for test, reason in checks.items())} END"
    return f"coalesce(said, {cases})" if "said" in columns else cases
