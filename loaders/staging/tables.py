"""The tables through which the steps of a load talk to each other, in the order in which they are filled.

A step's own working tables are not here. `raw` has a column for each column of the file being read: see raw.py.
"""

from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES

_DESCRIPTION = ", ".join(f"{name} VARCHAR" for name in ATTRIBUTES)

TABLES = {
    # The file of --rates.
    "given_rates": "currency VARCHAR, day DATE, rate DOUBLE",
    # One line for each row of each file. Read it through the views of lines.py.
    "lines": """
        file INTEGER, row INTEGER, sender VARCHAR, receiver VARCHAR, "at" TIMESTAMP, amount DOUBLE, currency VARCHAR,
        digest UBIGINT,                 -- of the row's content
        occurrence INTEGER DEFAULT 1,   -- its number among the identical rows of its file
        problem VARCHAR,                -- why it is rejected
        settled BOOLEAN DEFAULT false,  -- an earlier load has written all of its file
        known BOOLEAN DEFAULT false,    -- its transfer is stored already, or another line writes it
        repeated BOOLEAN DEFAULT false  -- that other line is in the same file
    """,
    # Ids that stand for another account, from the stored alias files and this load's.
    "aliases": "alias VARCHAR, account VARCHAR",
    # The stored transfers that a line could be, or has the id of.
    "stored": """
        id VARCHAR, sender VARCHAR, receiver VARCHAR, "at" TIMESTAMP, amount DOUBLE, currency VARCHAR, type VARCHAR,
        reference VARCHAR, payments INTEGER, sightings VARCHAR[] DEFAULT [], imports INTEGER[] DEFAULT [],
        moved BOOLEAN DEFAULT false  -- a line names a party that it lacked
    """,
    # The stored imports of transfers and this load's. One with a lower rank came first.
    "sources": """
        number INTEGER, file INTEGER, rank INTEGER, name VARCHAR, layout VARCHAR, is_ledger BOOLEAN,
        first TIMESTAMP, last TIMESTAMP, rows BIGINT
    """,
    # Each description that the lines give of an account, and the epoch second of its first line.
    "mentions": f"id VARCHAR, {_DESCRIPTION}, since BIGINT, side VARCHAR",
    # Each account as it is to be stored. `node` is null for a new one.
    "parties": f"id VARCHAR, {_DESCRIPTION}, since BIGINT, node BIGINT, changed BOOLEAN, pseudo BOOLEAN",
}
# A column costs memory even when empty, so `lines` gets these only when a file has them.
OPTIONAL = {
    **dict.fromkeys(("own_id", "type", "reference", "unnumbered", "original_currency"), "VARCHAR"),
    **dict.fromkeys(("sender_as", "receiver_as", "received_currency", "typology", "scheme"), "VARCHAR"),
    **dict.fromkeys(("ultimate_sender", "ultimate_receiver"), "VARCHAR"),
    "view": "VARCHAR",  # where it was seen: see messages.py. Null for a ledger's row
    "marks": "VARCHAR",  # the references of a message, with spaces between
    "same_as": "VARCHAR",  # the key of the line that this one repeats in other words
    "sighting": "VARCHAR",  # what its transfer is to remember of it
    **{f"{side}_{attribute}": "VARCHAR" for side in ("sender", "receiver") for attribute in ATTRIBUTES},
    "value": "DOUBLE",
    "received_amount": "DOUBLE",
    "payments": "INTEGER",
    "label": "BOOLEAN",
}
