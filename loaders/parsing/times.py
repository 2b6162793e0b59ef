"""Instants, however they are spelt.

ISO times are simply cast. Of any other, SQL takes off the clock. What remains has few distinct spellings, and `days`
reads those.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from moneytrail.loaders.errors import Choice, LoadError, UnclearError, quoted
from moneytrail.loaders.parsing.days import ORDERS, read_days
from moneytrail.loaders.parsing.zones import ZONES
from moneytrail.loaders.staging.stage import Stage

STEPS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
STEP_ZERO = date(2001, 1, 1)  # a Monday, and plainly no real date of the ledger
EARLIEST, LATEST = "1970-01-02", "2100-01-01"

_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?)?"
_ZONED = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)"
_NUMBER = r"\d+([.,]\d+)?([eE]\+?\d+)?"
_ZONES = ZONES | {"z": 0}
_CLOCK = (
    r"(?i)^(.*?)(?:[\sT,_:-]+|\sat\s)(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\b\.?)?\s*"
    rf"(?:({'|'.join(_ZONES)})\b)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?:\[.*\]|\s?\(.*\))?(\s.*)?$"
)
_CLOCK_PARTS = ["day", "hour", "minute", "second", "fraction", "half", "zone", "sign", "hours", "minutes", "rest"]
# Clocks without colons, and the same with them.
_COLONS = {
    r"^(\d{8})(?:[T ](\d\d)(\d\d)(\d\d)(.*)|(\d\d)(\d\d)(\d\d)([Z+-].*))$": r"\1 \2\6:\3\7:\4\8\5\9",
    r"(\d{2,}[ -]\d\d?)\.(\d\d)\.(\d\d(\.\d+)?( [AP]M)?( [+-]\d\d:\d\d)?)$": r"\1:\2:\3",
    r"(\d \d\d?)\.(\d\d)$": r"\1:\2",
}


@dataclass(frozen=True)
class Times:
    """SQL for the instant, in UTC, of a row of `raw` with these `joins`."""

    instant: str
    joins: str
    how: str
    order: str | None = None  # of day and month, where that had to be settled


def join_date_and_time(stage: Stage, day: str | None, clock: str | None) -> str:
    """SQL for one text from the columns of `raw` that there are: a date or timestamp, and a time of day."""
    if not (day and clock):
        return str(day or clock)
    # A spreadsheet gives its dates a midnight and its times a day, or keeps a time as a fraction or as digits.
    [(are_fractions, digits)] = stage.rows(rf"""
        SELECT bool_and(regexp_full_match({clock}, '0([.,]\d+)?')), max(strlen({clock}))
        FROM raw WHERE NOT contains({clock}, ':')""")
    if are_fractions:
        bare = f"(TIME '00:00' + to_seconds(round(replace({clock}, ',', '.')::DOUBLE * 86400)))::VARCHAR"
    else:
        padded = f"lpad({clock}, 4, '0') || '00'" if (digits or 0) <= 4 else f"lpad({clock}, 6, '0')"
        with_colons = rf"regexp_replace({padded}, '(..)(..)(..)', '\1:\2:\3')"
        bare = rf"if(regexp_full_match({clock}, '\d{{1,6}}'), {with_colons}, {clock})"
    date_alone = rf"regexp_replace({day}, '[ T]0?0:00(:00(\.0+)?)?$', '')"
    return rf"""CASE WHEN strlen({day}) = 10 AND {clock} LIKE '__:%' THEN {day} || ' ' || {clock}
        WHEN {clock} IS NULL OR contains({date_alone}, ':') THEN {day}
        WHEN regexp_matches({clock}, '^(19[7-9]|20\d)\d-\d\d-\d\d|^\d{{10}}') THEN {clock}
        WHEN NOT contains({clock}, ':') THEN {date_alone} || ' ' || {bare}
        ELSE {date_alone} || ' ' || regexp_replace({clock}, '^(1899|1900)-\d\d-\d\d[ T]', '') END"""


def read_times(
    stage: Stage, text: str, date_format: str | None, to_utc: Callable[[str], str], place: Callable[[int], str]
) -> Times:
    """Work out how the times in `raw` are spelt. `text` is SQL for a row's time, and `to_utc` wraps local ones."""
    if date_format and "%" in date_format:
        return _by_pattern(stage, text, date_format, to_utc)
    if date_format and date_format not in {*ORDERS, *STEPS}:
        choices = ", ".join([*ORDERS, *STEPS])
        raise LoadError(
            f"A format of dates is {choices} or a pattern such as %d%m%Y, not {date_format!r}.", "See --date-format."
        )
    iso = to_utc(f"TRY_CAST({text} AS TIMESTAMP)")
    if not stage.value(f"SELECT 1 FROM raw WHERE NOT regexp_full_match({text}, '{_ISO}') LIMIT 1"):
        return Times(iso, "", "year first")
    cast = f"""CASE WHEN regexp_full_match({text}, '{_ISO}') THEN {iso}
        WHEN regexp_full_match({text}, '{_ZONED}') THEN make_timestamp(epoch_us(TRY_CAST({text} AS TIMESTAMPTZ)))"""
    stage.run(f"""CREATE OR REPLACE TABLE spelt AS SELECT DISTINCT text FROM (SELECT {text} AS text FROM raw)
        WHERE NOT regexp_full_match(text, '{_ISO}|{_ZONED}')""")
    if not stage.value("SELECT count(*) FROM spelt"):
        return Times(f"{cast} END", "", "year first")
    _split_off_clocks(stage)

    def example(day: str) -> str:
        first = f"SELECT min(raw.rowid) FROM raw JOIN split ON split.text = {text} WHERE split.day = {stage.bind(day)}"
        return f"{place(stage.value(first))}: {quoted(day)}"

    spellings = "SELECT DISTINCT day FROM split WHERE number IS NULL AND strlen(day) < 60 ORDER BY 1 LIMIT 500000"
    days, order = read_days(stage.values(spellings), date_format if date_format in ORDERS else None, example)
    stage.create("days", "day VARCHAR, date DATE")
    stage.insert("days", {"day": list(days), "date": list(days.values())})
    number, is_local, numbers_are = _numbers(stage, date_format, example, text)
    _join_days_and_clocks(stage, number, is_local)
    instant = f"{cast} WHEN instants.is_local THEN {to_utc('instants.instant')} ELSE instants.instant END"
    how = numbers_are or ORDERS.get(order or "", "dates")
    return Times(instant, f"LEFT JOIN instants ON instants.text = {text}", how, order)


def _by_pattern(stage: Stage, text: str, pattern: str, to_utc: Callable[[str], str]) -> Times:
    import duckdb

    try:
        stage.value(f"SELECT try_strptime('', {stage.bind(pattern)})")
    except duckdb.Error:
        raise LoadError(
            f"{pattern!r} is no strptime pattern, such as '%d/%m/%Y %H:%M'.", "See --date-format."
        ) from None
    parsed = f"try_strptime({text}, {stage.bind(pattern)})::TIMESTAMP"
    return Times(parsed if "%z" in pattern.lower() else to_utc(parsed), "", f"as {pattern}")


def _split_off_clocks(stage: Stage) -> None:
    text = "text"
    for pattern, replacement in _COLONS.items():
        text = f"regexp_replace({text}, '{pattern}', '{replacement}')"
    stage.run(f"""CREATE OR REPLACE TABLE split AS
        SELECT text, clock, if(clock.hour = '', text, clock.day || clock.rest) AS day,
            CASE WHEN regexp_full_match(text, '{_NUMBER}') THEN TRY_CAST(replace(text, ',', '.') AS DECIMAL(28, 9))
            END AS number
        FROM (SELECT text, regexp_extract({text}, '{_CLOCK}', {stage.bind(_CLOCK_PARTS)}) AS clock FROM spelt)""")


def _join_days_and_clocks(stage: Stage, number: str, is_local: bool) -> None:
    zone_hours = stage.lookup("lower(clock.zone)", _ZONES)
    stage.run(f"""CREATE OR REPLACE TABLE instants AS
        SELECT text, if(number IS NULL, naive - to_minutes(coalesce("offset", 0)), TRY({number})) AS instant,
            if(number IS NULL, "offset" IS NULL, {stage.bind(is_local)}) AS is_local
        FROM (SELECT text, number,
            date + CASE WHEN clock.hour = '' THEN TIME '00:00' ELSE TRY_CAST(concat_ws(':',
                CASE WHEN clock.half = '' OR clock.hour::INT > 12 THEN clock.hour::INT
                    ELSE clock.hour::INT % 12 + 12 * (lower(clock.half) = 'p')::INT END,
                clock.minute, lpad(clock.second, 2, '0') || '.' || clock.fraction || '0') AS TIME) END AS naive,
            CASE WHEN clock.sign = '' THEN 60 * {zone_hours}
                ELSE (clock.sign || '1')::INT * (60 * clock.hours::INT + ('0' || clock.minutes)::INT) END AS "offset"
            FROM split LEFT JOIN days USING (day))""")
    stage.run("DROP TABLE split; DROP TABLE spelt")


def _numbers(
    stage: Stage, date_format: str | None, example: Callable[[str], str], text: str
) -> tuple[str, bool, str | None]:
    """SQL for the time that a bare `number` means, whether that is local, and how it was read in words.

    The file's middle number decides for all.
    """
    [(middle, least, count, day)] = stage.rows("""
        SELECT quantile_disc(number, 0.5), min(number), count(*), min(day) FROM split WHERE number IS NOT NULL""")
    if date_format in STEPS:
        microseconds = f"(number * {STEPS[date_format] * 10**6}::HUGEINT)::BIGINT"
        instant = f"TIMESTAMP '{STEP_ZERO}' + to_microseconds({microseconds})"
        return instant, True, f"{date_format} since {STEP_ZERO}"
    if not count:
        return "NULL::TIMESTAMP", False, None
    for pattern, clock_digits in (("%Y%m%d", 0), ("%Y%m%d%H%M", 4), ("%Y%m%d%H%M%S", 6)):
        if 1970 <= int(middle) // 10 ** (4 + clock_digits) <= 2099:
            return f"try_strptime(text, '{pattern}')", True, f"as {pattern}"
    for power, unit in enumerate(("seconds", "milliseconds", "microseconds", "nanoseconds")):
        if 10**8 * 1000**power <= middle < 42 * 10**8 * 1000**power:
            scaled = f"number * {1000 ** (2 - power)}" if power < 3 else "number::HUGEINT // 1000"
            return f"make_timestamp(({scaled})::BIGINT)", False, f"epoch {unit}"
    if least > 29_000 and middle < 55_000:  # 1979 to 2050
        instant = "TIMESTAMP '1899-12-30' + to_seconds(round(number * 86400))"
        return instant, True, "spreadsheet day numbers"
    dated = f"SELECT 1 FROM days UNION ALL SELECT 1 FROM raw WHERE regexp_full_match({text}, '{_ISO}|{_ZONED}') LIMIT 1"
    if stage.value(dated):  # strays among real dates
        return "NULL::TIMESTAMP", False, None
    raise UnclearError(
        f"{example(day)} is a number, and no usual kind of date.",
        *(Choice(f"it counts {step}", date_format=step) for step in STEPS),
        Choice("that, or a like pattern, spells it", date_format="%y%m%d"),
    )
