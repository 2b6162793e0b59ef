"""Time zones, as a column, a header or a time names them."""

import re
from collections.abc import Collection
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from moneytrail.loaders.staging.stage import Stage

# Hours from UTC. Only abbreviations that mean one thing: IST, BST and CST do not.
ZONES = {"utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3}
ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9, "hkt": 8, "sgt": 8}
ZONES |= {"msk": 3, "sast": 2, "kst": 9, "awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3}
ZONES |= {"мск": 3, "wib": 7, "wita": 8, "myt": 8, "pht": 8, "pkt": 5, "北京时间": 8}
# An ambiguous abbreviation, the hours that it means, and the others of a column that show it.
_IN_COMPANY = {"bst": (1, {"gmt"}), "cst": (-6, {"cdt", "est", "edt", "mst", "mdt", "pst", "pdt"})}
Zone = str | int  # a name in the tz database, or minutes from UTC


def read_zones(texts: Collection[str], default: str) -> dict[str, Zone]:
    """What each text means, where that is certain. The `default` zone settles the abbreviations that it uses."""
    seasons = (datetime(2024, month, 1, tzinfo=ZoneInfo(default)) for month in (1, 7))
    minutes = {f"{at:%Z}".lower(): int(offset.total_seconds() // 60) for at in seasons if (offset := at.utcoffset())}
    present = {text.lower() for text in texts}
    minutes = {name: 60 * hours for name, (hours, others) in _IN_COMPANY.items() if others & present} | minutes
    minutes |= {name: 60 * hours for name, hours in ZONES.items()} | {"z": 0}
    found: dict[str, Zone] = {}
    for text in texts:
        if offset_text := re.fullmatch(r"(?i)(?:UTC|GMT)? ?([+-])(?!\d{3}$)(0?\d|1[0-4])(?::?([0-5]\d))?", text):
            found[text] = int(f"{offset_text[1]}1") * (60 * int(offset_text[2]) + int(offset_text[3] or 0))
        elif text.lower() in minutes:
            found[text] = minutes[text.lower()]
        elif name := _names().get(text):
            found[text] = name
    return found


def to_utc(stage: Stage, local: str, zone: Zone) -> str:
    """SQL for the instant of a local time."""
    if isinstance(zone, int):
        return f"{local} - to_minutes({stage.bind(zone)})"
    return local if zone == "UTC" else f"make_timestamp(epoch_us(timezone({stage.bind(zone)}, {local})))"


@cache
def _names() -> dict[str, str]:
    """By its own name, its name in Windows, or its name in the United States."""
    from babel.core import get_global

    american = {"Eastern": "New_York", "Central": "Chicago", "Mountain": "Denver", "Pacific": "Los_Angeles"}
    names = {name: name for name in available_timezones() if "/" in name} | dict(get_global("windows_zone_mapping"))
    names |= {f"{name} Time (US & Canada)": f"America/{city}" for name, city in american.items()}
    return names | {
        key: f"America/{city}" for name, city in american.items() for key in (f"{name} Time", f"{name[0]}T")
    }
