"""Links in the graph, as the last run found them, and people's judgements of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from moneytrail.audit.log import read_entries
from moneytrail.customers.links import Links
from moneytrail.customers.reading import holder_of
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW, Row
from moneytrail.errors import ConflictError, InputError, NotFoundError
from moneytrail.model.customers import Link, LinkJudgement, LinkKind, LinkStatus
from moneytrail.runtime.text import counted, given_text
from moneytrail.session import Session

COLUMNS = ["id", "kind", "value", "status", "holders", "names", "accounts"]
_BATCH = 10_000


def read_judged(db: Database) -> list[Link]:
    """The links that people have confirmed or undone, as they saw them. The latest word on each holds."""
    return list({entry.about: entry.link for entry in read_entries(db, LinkJudgement)}.values())


def store_links(db: Database, links: Links) -> None:
    """Make the stored links these, writing only the difference."""
    rows = pd.util.hash_pandas_object(links.by_id, index=False, categorize=False).astype("int64")
    by_link = rows.groupby(links.members.id, sort=False)
    wanted = pd.DataFrame({"digest": by_link.sum(), "size": by_link.size()})
    [found] = db.read("customers/link_digests")
    stored = pd.DataFrame({"digest": found["digests"], "size": found["sizes"]}, found["ids"], dtype="Int64")
    is_stored = stored.reindex(wanted.index).eq(wanted).fillna(False).all(axis=1).to_numpy(bool)
    gone, new = stored.index.difference(wanted.index[is_stored]).tolist(), np.flatnonzero(~is_stored)
    for start in range(0, len(gone), _BATCH):
        db.write("customers/delete_links", ids=gone[start : start + _BATCH])
    for start in range(0, len(new), _BATCH):
        numbers = new[start : start + _BATCH]
        digests = wanted.digest.iloc[numbers].tolist()
        db.write("customers/add_links", links=list(map(vars, links.records(numbers))), digests=digests)


def read_links(
    db: Database,
    accounts: Sequence[str] | None = None,
    kind: str | None = None,
    status: str | None = None,
    most: int = 0,
) -> pd.DataFrame:
    """Suggestions first, and then those with the most holders. `accounts` keeps the links of any of them."""
    wanted = {"kind": _one_of(kind, get_args(LinkKind)), "status": _one_of(status, get_args(LinkStatus))}
    ids = None if accounts is None else db.read("customers/links_of", accounts=list(accounts))[0]["ids"]
    return pd.DataFrame(db.read("customers/links", ids=ids, **wanted, limit=most or EVERY_ROW), columns=COLUMNS)


def list_links(session: Session, who: str | None, kind: str | None, status: str | None, limit: int) -> pd.DataFrame:
    holder = None if who is None else holder_of(session.db, who)
    if who is not None and holder is None:
        raise NotFoundError(f"No customer or account has the id {who!r}.", "Look for it with `moneytrail find`.")
    table = read_links(session.db, holder.accounts if holder else None, kind, status, limit and limit + 1)
    if limit and len(table) > limit:
        session.notices.note(f"The first {counted(limit, 'link')}. --limit 0 lists all.")
    return table.iloc[: limit or None]


def judge(session: Session, id: str, status: LinkStatus, note: str, by: str | None = None) -> LinkJudgement:
    """Confirm or undo a link. The ledger stays as it is, and the next run goes by the judgement."""
    note = given_text(note, "A reason")
    typed = "L-" + id.strip().lower().removeprefix("l-")
    session.require_workspace()
    with session.exclusive(), session.log(by).writing() as writer:
        rows = writer.run("customers/links", ids=[typed], kind=None, status=None, limit=1)
        if not rows:
            raise NotFoundError(f"There is no link {id!r}.", "`moneytrail links` lists them.")
        if (link := _link(rows[0])).status == status:
            raise ConflictError(f"{link.id} is {status} already.")
        writer.run("customers/set_link_status", id=link.id, status=status)
        entry = LinkJudgement(about=link.id, status=status, shared=link.kind, value=link.value, note=note)
        summary = f"{status} the link of {counted(len(link.accounts), 'account')} by {link}"
        return writer.append(replace(entry, summary=summary, accounts=list(link.accounts)))


def _link(row: Row) -> Link:
    return Link(row["id"], row["kind"], row["value"], row["status"], tuple(row["accounts"]))


def _one_of(given: str | None, choices: Sequence[str]) -> str | None:
    word = given and given.strip().lower().replace("e-mail", "email").replace("-", "_")
    if word not in (None, *choices):
        raise InputError(f"{given!r} is not one of {', '.join(choices)}.")
    return word
