"""A small ledger with one plain scheme, in which ids, names and references are hostile text."""

import numpy as np
import pandas as pd

SOURCE = "=cmd|'/c calc'!A1 \\u0027}) DETACH DELETE account; // &#%+ <b>"
NAME = '<img src=x onerror="document.title=1">\x1b[31m]]>&amp;'
REFERENCE = '=HYPERLINK("x","y")'
MULES = [f"{number:04}" for number in range(1, 9)]


def hostile_ledger():
    """SOURCE pays the mules, who pass nearly all of it to SINK. Weeks before, it paid SINK and one mule a little."""
    random, start = np.random.default_rng(0), pd.Timestamp("2024-01-01")
    rows = [
        (
            f"p{payer}",
            f"shop{payer % 7}",
            start + pd.Timedelta(days=day, minutes=payer),
            random.integers(2000, 9000) / 100,
        )
        for day in range(0, 28, 3)
        for payer in range(40)
    ]
    rows += [(SOURCE, payee, start + pd.Timedelta(days=1), 12.5) for payee in (MULES[0], "SINK")]
    for place, mule in enumerate(MULES):
        time = start + pd.Timedelta(days=22, minutes=place)
        rows += [(SOURCE, mule, time, 9500.0 + place), (mule, "SINK", time + pd.Timedelta(hours=3), 9400.0 + place)]
    rows += [
        ("SINK", "CASH", start + pd.Timedelta(days=23), 500.0),
        ("CASH", "p1", start + pd.Timedelta(days=24), 50.0),
    ]
    ledger = pd.DataFrame(rows, columns=["sender", "receiver", "timestamp", "amount"])
    from_source = ledger.sender == SOURCE
    return ledger.assign(
        currency="EUR", sender_name=np.where(from_source, NAME, ""), reference=np.where(from_source, REFERENCE, "")
    )
