"""A selection as a py2neo Subgraph. py2neo is at end of life, so no other module imports it."""

from typing import Any

import pandas as pd

from moneytrail.errors import SetupError
from moneytrail.exports.selection import Selection


def subgraph(selection: Selection) -> Any:
    try:
        from py2neo import Node, Relationship, Subgraph
    except ImportError as error:
        raise SetupError("A Subgraph needs py2neo. Install it with `pip install 'moneytrail[py2neo]'`.") from error

    nodes = {row["id"]: Node("Account", **row) for row in _records(selection.accounts())}
    transfers = []
    for row in _records(pd.concat(selection.transfers()).rename(columns={"timestamp": "at"})):
        sender, receiver, row["at"] = nodes[row.pop("sender")], nodes[row.pop("receiver")], row["at"].to_pydatetime()
        transfers.append(Relationship(sender, "TRANSFER", receiver, **row))
    return Subgraph(nodes.values(), transfers)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """py2neo leaves out a property that is None."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
