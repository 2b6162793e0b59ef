"""Writing to a running database, in batches. Each batch is whole or absent, and a repeated load writes the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from moneytrail.database import Database
from moneytrail.ledger.imports import Import, holdings, save_import
from moneytrail.ledger.revisions import changing_ledger
from moneytrail.loaders.formats.messages import LEDGER
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.staging.duplicates import Replaced
from moneytrail.loaders.staging.lines import SECOND, Lines, Source
from moneytrail.loaders.staging.sightings import SEPARATOR
from moneytrail.loaders.staging.stage import Stage
from moneytrail.model.transfers import NAMED
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.threads import side_by_side

BATCH = 10_000
# A transfer's properties besides id, at, amount, currency and imports. Each is stored only where it has a value.
OPTIONAL_PROPERTIES = ["value", "type", "reference", "payments", "original_currency", "sender_as", "receiver_as"]
OPTIONAL_PROPERTIES += [*NAMED, "sighting"]


def import_of(stage: Stage, sources: Sequence[Source]) -> str:
    """SQL for the number of a line's import."""
    return f"{stage.bind([source.record.id for source in sources])}[file + 1]"


def write_batches(lines: Lines, sources: Sequence[Source], db: Database, notices: Notices) -> None:
    stage = lines.stage
    facts = f"{', '.join(ATTRIBUTES)}, since"
    stage.create("created", "id VARCHAR, node BIGINT")
    with notices.step("Writing transfers", stage.value("SELECT count(*) FROM new")) as advance:
        missing = stage.batches(f"SELECT id, pseudo, {facts} FROM parties WHERE node IS NULL", BATCH)
        for [created] in side_by_side(lambda batch: db.write("loaders/create_accounts", **batch), missing):
            stage.insert("created", created)
        for batch in stage.batches(f"SELECT node, {facts} FROM parties WHERE changed", BATCH):
            db.write("loaders/describe_accounts", **batch)
        for count in side_by_side(lambda batch: _create(db, batch), _transfer_batches(lines, sources)):
            advance(count)


def _transfer_batches(lines: Lines, sources: Sequence[Source]) -> Iterator[dict[str, list[Any]]]:
    """Writing a transfer locks both its accounts. So batches end between islands of accounts, where they can."""
    from scipy.sparse import coo_array  # slow to import, and a first load never gets here
    from scipy.sparse.csgraph import connected_components

    stage = lines.stage
    stage.run("""CREATE TABLE nodes AS SELECT id, node, row_number() OVER () - 1 AS number
        FROM (FROM created UNION ALL SELECT id, node FROM parties WHERE node NOT NULL)""")
    joined = """new JOIN nodes AS senders ON senders.id = new.sender
        JOIN nodes AS receivers ON receivers.id = new.receiver"""
    pairs = stage.frame(f"SELECT DISTINCT senders.number AS sender, receivers.number AS receiver FROM {joined}")
    if pairs.empty:
        return
    size = stage.value("SELECT count(*) FROM nodes")
    links = coo_array((np.ones(len(pairs), bool), (pairs["sender"], pairs["receiver"])), shape=(size, size))
    stage.create("islands", "number BIGINT, island INTEGER")
    stage.insert("islands", {"number": np.arange(size), "island": connected_components(links, directed=False)[1]})
    optional = "".join(f", {name}" for name in OPTIONAL_PROPERTIES if lines.has(name))
    # Four weeks at a time keeps a window together in the store. Within those, a batch touches few accounts.
    transfers = f"""SELECT senders.node AS sender, receivers.node AS receiver, new.id, epoch_us("at") AS "at", amount,
            nullif(currency, '') AS currency, {import_of(stage, sources)} AS import {optional}, island
        FROM {joined} JOIN islands ON islands.number = senders.number
        ORDER BY epoch_ms(new."at") // (28 * 86400000::BIGINT), island, senders.node, "at" """
    rest: dict[str, list[Any]] = {}
    for batch in stage.batches(transfers, BATCH):
        islands = batch.pop("island")
        cut = islands.index(islands[-1]) or len(islands)  # the last island may go on in the next batch
        yield {name: rest.get(name, []) + column[:cut] for name, column in batch.items()}
        rest = {name: column[cut:] for name, column in batch.items()}
    if rest["id"]:
        yield rest


def _create(db: Database, transfers: dict[str, list[Any]]) -> int:
    db.write("loaders/create_transfers", apart=SEPARATOR, **(dict.fromkeys(OPTIONAL_PROPERTIES) | transfers))
    return len(transfers["id"])


def hold_known(lines: Lines, sources: Sequence[Source], db: Database, notices: Notices) -> None:
    """Let each transfer that was there already know the further imports that hold it, and its further sightings."""
    stage = lines.stage
    held = f"""SELECT id, any_value({SECOND}) AS second, list(DISTINCT {import_of(stage, sources)}) AS imports,
            list_distinct(flatten(list(string_split(sighting, {stage.bind(SEPARATOR)})))) AS sightings
        FROM fresh WHERE known GROUP BY id ORDER BY second"""
    with notices.step("Marking transfers that were there"):
        for batch in stage.batches(held, 5 * BATCH):
            places = {transfer_id: place for place, transfer_id in enumerate(batch.pop("id"))}
            seconds = list(dict.fromkeys(batch.pop("second")))
            db.write("loaders/hold_transfers", places=places, seconds=seconds, ledger=f"{LEDGER}:", **batch)


def improve_stored(stage: Stage, db: Database, totals: Sequence[Replaced], records: Sequence[Import]) -> None:
    """Give stored transfers the parties that this load names, and take out the totals whose payments it brings."""
    changes = stage.frame(f"SELECT id, {SECOND} AS second, sender, receiver FROM stored WHERE moved").to_dict("records")
    changes += [{"id": total.id, "second": total.second} for total in totals]
    lost = Counter(number for total in totals for number in total.imports)
    holders = [record for record in records if record.id in lost]
    for record in holders:  # from here on, loading its file again judges each line anew
        record.conflicts += lost[record.id]
        save_import(db, record)
    if changes:
        with changing_ledger(db):
            db.write("loaders/replace_transfers", transfers=changes)
            db.auto("loaders/remove_unused_accounts")
    held = holdings(db, [record.span for record in holders])
    for record in holders:
        record.file_totals = record.database_totals = held.held[record.id]
        record.own_totals, record.rejected = held.owned[record.id], record.rejected + lost[record.id]
        record.written = max(record.written - lost[record.id], 0)
        record.already_there = record.rows - record.written - record.rejected
        save_import(db, record)
