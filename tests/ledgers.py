"""A small random ledger, and all that a run stores of it in a form that can be compared."""

import numpy as np
import pandas as pd

from moneytrail.runtime.values import plain


def random_ledger(seed=0, weeks=3, accounts=160, rows_a_week=260):
    """Groups of eight accounts that mostly pay each other. It begins on a Monday."""
    dice, rows = np.random.default_rng(seed), weeks * rows_a_week
    sender = dice.integers(0, accounts, rows)
    neighbour = sender // 8 * 8 + dice.integers(0, 8, rows) * (dice.random(rows) < 0.7)
    receiver = np.where(dice.random(rows) < 0.9, neighbour, dice.integers(0, accounts, rows))
    seconds = np.sort(dice.integers(0, weeks * 7 * 86_400, rows))
    return pd.DataFrame(
        {
            "sender": [f"A{number:04}" for number in sender],
            "receiver": [f"A{number:04}" for number in receiver],
            "timestamp": pd.Timestamp("2024-01-22", tz="UTC") + pd.to_timedelta(seconds, "s"),
            "amount": dice.lognormal(6, 1, rows).round(2),
        }
    )


def results(workspace):
    queries = {
        "windows": "MATCH (w:Window) RETURN properties(w) ORDER BY w.id",
        "communities": "MATCH (c:Community) RETURN properties(c) ORDER BY c.id",
        "accounts": """MATCH (a:Account)
            RETURN a {.id, .window, .community, .pattern, .gae_pattern, .gae_error, .pagerank, .hub, .authority, .risk},
                   COLLECT { MATCH (a)-[:MEMBER_OF]->(c) RETURN c.id ORDER BY c.id }
            ORDER BY a.id""",
        "transfers": "MATCH (a)-[t:TRANSFER]->(b) RETURN t.id, a.id, b.id, t.at, t.amount, t.risk ORDER BY t.id",
    }
    tables = {name: workspace.query(query) for name, query in queries.items()} | {"shifts": workspace.shifts()}
    return {name: plain(table.to_numpy().tolist()) for name, table in tables.items()}


def empty(workspace):
    workspace.db.query("MATCH (n) WHERE NOT n:Workspace DETACH DELETE n", write=True)
