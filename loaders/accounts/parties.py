"""The accounts that a load's lines name, and what the lines say of them."""

from moneytrail.database import Database
from moneytrail.errors import Advised
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.staging.lines import SECOND, Lines
from moneytrail.runtime.threads import side_by_side

_BATCH = 20_000
_FEW_TO_JUDGE = 20  # accounts on each side
_LITTLE_OVERLAP = 0.05


def gather_parties(lines: Lines) -> None:
    """Fill `mentions`: each account with each description of it, and when that was first given."""
    sides = (
        f"""SELECT {side} AS id, {", ".join(f"{side}_{name} AS {name}" for name in ATTRIBUTES)},
            min({SECOND}) AS since, '{side}' AS side FROM fresh GROUP BY ALL"""
        for side in ("sender", "receiver")
    )
    lines.stage.fill("mentions", " UNION ALL ".join(sides))


def overlap_warning(lines: Lines) -> str | None:
    """In a real ledger many accounts both pay and are paid. Where almost none does, the two columns differ in kind."""
    if lines.has("view"):
        return None
    [(senders, receivers, both)] = lines.stage.rows("""
        SELECT count(*) FILTER (sends), count(*) FILTER (gets), count(*) FILTER (sends AND gets) FROM (
            SELECT bool_or(side = 'sender') AS sends, bool_or(side = 'receiver') AS gets FROM mentions GROUP BY id)""")
    if min(senders, receivers) < _FEW_TO_JUDGE or both >= _LITTLE_OVERLAP * min(senders, receivers):
        return None
    return Advised(
        f"Warning: senders and receivers hardly overlap: {both:,} of {senders:,} senders are among the "
        f"{receivers:,} receivers. The mapping is probably wrong: both columns must hold the same kind of id, "
        "and both or neither must come with a bank.",
        "See it with --dry-run.",
    )


def settle_parties(lines: Lines, db: Database | None) -> None:
    """Fill `parties`: each account as it is to be stored, with its `node` if it is stored already.

    Where rows disagree about an account, the earliest holds, so the order of rows and files does not matter.
    What an accounts file said counts as earlier than any row.
    """
    stage = lines.stage
    described = "".join(f", {name} VARCHAR" for name in ATTRIBUTES)
    stage.create("stored_parties", f"id VARCHAR, node BIGINT, since BIGINT {described}")
    if db:
        named = stage.batches("SELECT DISTINCT id FROM mentions ORDER BY id", _BATCH)
        for [found] in side_by_side(lambda batch: db.read("loaders/stored_accounts", ids=batch["id"]), named):
            stage.insert("stored_parties", found)
    stage.run("UPDATE stored_parties SET " + ", ".join(f"{name} = nullif({name}, '')" for name in ATTRIBUTES))
    used = [name for name in ATTRIBUTES if lines.has(f"sender_{name}") or lines.has(f"receiver_{name}")]
    chosen = ", ".join(
        f"(min(struct_pack(since, {name})) FILTER ({name} NOT NULL)).{name} AS {name}"
        if name in used
        else f"NULL::VARCHAR AS {name}"
        for name in ATTRIBUTES
    )
    changed = " OR ".join(
        ["settled.since < stored.since", *(f"settled.{name} IS DISTINCT FROM stored.{name}" for name in used)]
    )
    stage.fill(
        "parties",
        f"""
        SELECT settled.*, node, node NOT NULL AND ({changed}) AS changed,
            CASE WHEN regexp_full_match(id, {stage.bind(OBVIOUS_PSEUDO)}) THEN true END AS pseudo
        FROM (SELECT id, {chosen}, min(since) FILTER (coalesce({", ".join([*used, "NULL"])}) NOT NULL) AS since
            FROM (FROM mentions UNION ALL BY NAME SELECT * EXCLUDE (node) FROM stored_parties) GROUP BY id) AS settled
        LEFT JOIN stored_parties AS stored USING (id) ORDER BY id""",
    )
