"""Analysts' corrections to the labels of communities: appended, never changed, and kept with the shape."""

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import ConflictError, NotFoundError
from moneytrail.patterns.shapes import Shape


def record(db: Database, community: str, label: str, by: str, note: str) -> None:
    members = db.read("patterns/members", id=community)
    if not members:
        raise NotFoundError(f"There is no community {community!r}. `moneytrail communities` lists their ids.")
    number = {member["account"]: place for place, member in enumerate(members)}
    edges = [
        (place, number[payee])
        for place, member in enumerate(members)
        for payee in member["payees"]
        if number.get(payee, place) != place
    ]
    if not edges:
        raise ConflictError(f"The transfers of {community} are no longer in the ledger. Use `moneytrail run` first.")
    source, target = map(list, zip(*edges, strict=True))
    db.write("patterns/correct", id=community, label=label, by=by, note=note, source=source, target=target)


def read(db: Database) -> pd.DataFrame:
    """Oldest first, each with its `shape`. One that a later correction of its community replaced is `superseded`."""
    rows = db.frame("patterns/corrections")
    shapes = [
        Shape(int(size), np.array(source, np.int32), np.array(target, np.int32))
        for size, source, target in zip(rows["size"], rows.pop("source"), rows.pop("target"), strict=True)
    ]
    return rows.assign(superseded=rows.duplicated("community", keep="last"), shape=pd.Series(shapes, dtype=object))
