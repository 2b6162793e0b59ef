"""The particulars that the database holds."""

import pandas as pd

from moneytrail.customers.vocabulary import COLUMNS, columns_of
from moneytrail.database import Database


def read_properties(db: Database) -> pd.DataFrame:
    """What `profiles` takes: `id`, `in_file`, and each property that holds a particular."""
    [given] = db.read("customers/given_properties")
    # An account's `country` is its bank's.
    stored = sorted({"name", "owner", "residence", *given["names"]} - {"country"})
    names = [name for particular in COLUMNS for name in columns_of(particular, stored)]
    [found] = db.read("customers/properties", names=names)
    table = pd.DataFrame(found.pop("values"), columns=names, dtype="str")
    return table.assign(id=pd.array(found["ids"], "str"), in_file=pd.array(found["in_file"], bool))
