"""The file of --rates."""

from moneytrail.loaders.errors import LoadError, quoted
from moneytrail.loaders.mapping.vocabulary import USUAL_NAMES
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing.amounts import read_amounts
from moneytrail.loaders.parsing.currencies import currency_code
from moneytrail.loaders.parsing.days import ORDERS
from moneytrail.loaders.parsing.times import read_times
from moneytrail.loaders.sources.small_tables import find_column, read_small_table
from moneytrail.loaders.staging.stage import Stage

_CURRENCY_NAMES = (*USUAL_NAMES["currency"], "code", "from", "fromcurrency")
_RATE_NAMES = ("rate", "exchangerate", "fxrate", "ratetobase", "tobase", "fx", "value", "price", "kurs")
_ALWAYS = "1970-01-01"


def read_rates(stage: Stage, options: LoadOptions) -> None:
    """Fill `given_rates` from a file with the columns currency, rate and, if it likes, date."""
    stage.create("given_rates")
    if options.rates is None:
        return
    table = read_small_table(options.rates, ["currency", "rate"], encoding=options.encoding)
    name, frame = table.name, table.rows
    currency, rate = find_column(frame, _CURRENCY_NAMES), find_column(frame, _RATE_NAMES)
    day = find_column(frame, [*USUAL_NAMES["date"], *USUAL_NAMES["timestamp"]])
    if not (currency and rate):
        raise LoadError(f"{name} needs the columns currency and rate: the value of one unit in the base currency.")

    def place(row: int) -> str:
        return f"{name}, line {frame.index[row]}"

    rates, days = frame[rate].tolist(), frame[day].tolist() if day else [_ALWAYS] * len(frame)
    stage.create("raw", "currency VARCHAR, rate VARCHAR, day VARCHAR")
    stage.insert("raw", {"currency": list(map(currency_code, frame[currency])), "rate": rates, "day": days})
    mark = "." if "." in "".join(rates) else ","  # a rate's lone mark is its decimal mark
    number = read_amounts(stage, ["rate"], mark, place).number("rate")
    spelling = read_times(
        stage, "raw.day", options.date_format if options.date_format in ORDERS else None, lambda local: local, place
    )
    stage.run(f"""INSERT INTO given_rates
        SELECT currency, ({spelling.instant})::DATE, {number} FROM raw {spelling.joins} ORDER BY raw.rowid""")
    bad = stage.value(
        "SELECT min(rowid) FROM given_rates WHERE (currency NOT NULL AND day NOT NULL AND rate > 0) IS NOT TRUE"
    )
    if bad is not None:
        cells = ", ".join(map(quoted, frame.iloc[bad]))
        raise LoadError(f"{place(bad)} needs a currency, a rate above zero{' and a date' if day else ''}: {cells}.")
    if target := find_column(frame, ["to", "tocurrency", "basecurrency"]):
        if len(targets := set(map(currency_code, frame[target]))) != 1:
            raise LoadError(f"{name}: all rates must lead to one currency, and the column {target!r} names several.")
        stage.run(f"INSERT INTO given_rates VALUES ({stage.bind(targets.pop())}, '{_ALWAYS}', 1)")
    if twice := stage.value("SELECT currency FROM given_rates GROUP BY currency, day HAVING count(DISTINCT rate) > 1"):
        raise LoadError(f"{name} gives two rates for {twice}{' on one day' if day else ''}. Keep one.")
