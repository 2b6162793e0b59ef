"""Which lines are new, which are there already, and which contradict a transfer with the same id."""

from collections.abc import Sequence

from moneytrail.database import Database
from moneytrail.ledger.by_id import keys_by_id, keys_by_time, stored_transfers
from moneytrail.ledger.identifiers import GENERATED_SHAPE
from moneytrail.loaders.accounts.aliases import rename_accounts
from moneytrail.loaders.formats.messages import VIEWS
from moneytrail.loaders.staging.lines import SECOND, Lines, Source
from moneytrail.loaders.staging.problems import CONFLICT

_BATCH = 50_000
# An id that is not of the generated form can be found only through an index on ids.
_IS_OWN = f"own_id IS NOT NULL AND NOT regexp_full_match(own_id, '{GENERATED_SHAPE}')"
_STORED = """key BIGINT, id VARCHAR, sender VARCHAR, receiver VARCHAR, "at" BIGINT, amount DOUBLE, currency VARCHAR,
    type VARCHAR, reference VARCHAR, payments BIGINT"""


def compare_with_stored(lines: Lines, sources: Sequence[Source], db: Database) -> None:
    stage = lines.stage
    if whole := [source.file for source in sources if source.is_stored]:
        stage.run("UPDATE lines SET known = true WHERE file IN $whole", whole=whole)
    [extent] = db.read("ledger/extent")
    if not extent["transfers"]:
        return
    stage.create("stored", _STORED)
    generated = f"""SELECT id, coalesce(TRY_CAST('0x' || split_part(own_id[2:], '-', 1) AS BIGINT), {SECOND}) AS second
        FROM new WHERE NOT ({_IS_OWN}) AND second BETWEEN $first AND $last ORDER BY second"""
    for batch in stage.batches(generated, _BATCH, first=extent["first"], last=extent["last"]):
        stage.insert("stored", stored_transfers(db, keys_by_time(db, batch["second"], "id", batch["id"])))
    for batch in stage.batches(f"SELECT DISTINCT id FROM new WHERE {_IS_OWN}", _BATCH):
        stage.insert("stored", stored_transfers(db, keys_by_id(db, batch["id"])))
    if not stage.value("SELECT count(*) FROM stored"):
        return
    rename_accounts(stage, "stored")
    # A generated id is a hash of the content, so only an own id can conflict. Each bank words its own statement.
    stage.run(f"""UPDATE lines SET known = true, problem = CASE WHEN differs THEN {stage.bind(CONFLICT)} END FROM (
            SELECT DISTINCT place, own_id IS NOT NULL AND (
                (new.sender, new.receiver, epoch_us(new."at"), new.amount, new.currency)
                    <> (stored.sender, stored.receiver, stored."at", stored.amount, stored.currency)
                OR view IS NULL AND new.type <> nullif(stored.type, '')
                OR view IS NULL AND new.reference <> nullif(stored.reference, '')) AS differs
            FROM new JOIN stored USING (id))
        WHERE lines.rowid = place""")


def compare_with_each_other(lines: Lines, files: int) -> None:
    """Of the lines with one id, one writes the transfer. If they differ, none does: order must not pick a winner."""
    if files == 1 and not lines.has("own_id"):
        return
    stage = lines.stage
    stage.run("""CREATE OR REPLACE TABLE shared AS FROM accepted
        SEMI JOIN (SELECT hash(id) AS short FROM accepted GROUP BY ALL HAVING count(*) > 1) ON hash(id) = short""")
    if not stage.value("SELECT count(*) FROM shared"):
        return
    stage.run(f"""UPDATE lines SET problem = {stage.bind(CONFLICT)}
        WHERE rowid IN (SELECT place FROM shared WHERE NOT known AND id IN (
            SELECT id FROM shared WHERE own_id IS NOT NULL GROUP BY id
            HAVING count(DISTINCT (sender, receiver, "at", amount, currency)) > 1
                OR count(DISTINCT type) FILTER (view IS NULL) > 1
                OR count(DISTINCT reference) FILTER (view IS NULL) > 1))""")
    order = f"known DESC, list_position({stage.bind(list(VIEWS))}, view) NULLS FIRST, digest, file, row"
    stage.run(f"""UPDATE lines SET known = true, repeated = in_file > 1 FROM (
            SELECT place, row_number() OVER (PARTITION BY id ORDER BY {order}) AS in_load,
                row_number() OVER (PARTITION BY id, file ORDER BY {order}) AS in_file FROM shared)
        WHERE lines.rowid = place AND in_load > 1""")


def has_own_ids(lines: Lines) -> bool:
    return bool(lines.stage.value(f"SELECT 1 FROM accepted WHERE {_IS_OWN} LIMIT 1"))
