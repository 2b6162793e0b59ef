"""Analysts' corrections to the labels of communities: appended, never changed, and kept with the shape."""

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.patterns.listing import find_community, payments
from moneytrail.patterns.shapes import Shape


def record(db: Database, community: str, label: str, by: str, note: str) -> None:
    if not (found := find_community(db, community)):
        raise NotFoundError(f"There is no community {community!r}. `moneytrail communities` lists their ids.")
    number = {account: place for place, account in enumerate(found.accounts)}
    edges = sorted({(number[payment.sender], number[payment.receiver]) for payment in payments(db, found)})
    if not edges:
        raise ConflictError(f"The transfers of {community} are no longer in the ledger. Use `moneytrail run` first.")
    source, target = map(list, zip(*edges, strict=True))
    db.write("patterns/correct", id=found.id, label=label, by=by, note=note, source=source, target=target)


def read(db: Database) -> pd.DataFrame:
    """Oldest first, each with its `shape`. One that a later correction of its community replaced is `superseded`."""
    rows = db.frame("patterns/corrections")
    shapes = [
        Shape(int(size), np.array(source, np.int32), np.array(target, np.int32))
        for size, source, target in zip(rows["size"], rows.pop("source"), rows.pop("target"), strict=True)
    ]
    return rows.assign(superseded=rows.duplicated("community", keep="last"), shape=pd.Series(shapes, dtype=object))
