from dataclasses import replace

import pandas as pd

from moneytrail.customers.profiles import profiles
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.notices import Collected
from moneytrail.screening.findings import detect
from moneytrail.screening.matching import Listed

FILE = pd.DataFrame(
    [
        ("a1", "K1", "Ada Voss", None, None),
        ("a2", "K1", "Ada Voss", None, None),
        ("b", "K2", "Victor Zheleznyakov", "1961-03-04", None),
        ("c", "K3", "Viktor Zhelezniakov", "1994-10-22", None),
        ("d", "K4", "Dorn Holding AG", None, "Quintanar Ibarra, Marisol"),
    ],
    columns=["id", "owner", "name", "date_of_birth", "beneficial_owner"],
)
PAYMENTS = [("a1", "x", 100.5), ("a2", "x", 200), ("a1", "a2", 7), ("y", "c", 5), ("y", "d", 9), ("y", "b", 1)]
YUSUF = Listed("Yusuf al-Kharubi", ("sanctions",))
LISTS = [YUSUF, Listed("Viktor Zhelezniakov", ("sanctions",), born=("1961-03-04",))]
LISTS += [Listed("Marisol Quintanar Ibarra", ("PEP",))]


def found(payments=PAYMENTS, watchlist=LISTS, silent="b", notices=None, cleared=()):
    transfers = pd.DataFrame(payments, columns=["sender", "receiver", "amount"])
    transfers = transfers.assign(timestamp="2025-01-01", currency="EUR")
    names = pd.concat([FILE, pd.DataFrame({"id": ["x"], "name": ["Yousef Al Kharrouby"]})])
    ledger = Ledger.from_frame(transfers, names[["id", "owner", "name"]])
    ledger = ledger.take(ledger.accounts.id.to_numpy()[ledger.receiver] != silent)
    findings = detect(ledger, profiles(ledger, FILE), watchlist, notices or Collected(), cleared=cleared)
    return ledger, {finding.subject.split(":")[1]: finding for finding in findings}


def test_customers_owners_and_counterparties_are_raised():
    notices = Collected()
    ledger, by_holder = found(notices=notices)
    assert list(by_holder) == ["K2", "x", "K4"]
    silent, payee, owned = by_holder.values()
    assert silent.rows == ()
    assert silent.score > 90 > payee.score > 70 > owned.score
    assert set(ledger.accounts.id[list(payee.suspects)]) == {"x", "a1", "a2"}
    assert (len(payee.rows), payee.amount) == (2, 300.5)
    assert "received 300.50 EUR in 2 payments, dealing with Ada Voss (a2)" in payee.reason
    assert "an owner of K4" in owned.reason
    assert [note.endswith(("1 account.", "alert: 1.")) for note in notices.notes] == [True, True]


def test_a_party_that_the_ledger_knows_only_by_name_is_screened():
    ids = ["Yusuf al-Kharubi", "ALFADE22/Yusuf Kharubi"]
    by_holder = found([("a1", id, 5) for id in ids], [YUSUF])[1]
    assert by_holder.keys() == set(ids)
    assert by_holder[ids[0]].reason.startswith("Yusuf al-Kharubi, who is not a customer,")


def test_a_hit_keeps_its_subject_until_the_entry_changes():
    def subject(**changes):
        return found(**changes)[1]["x"].subject

    assert subject() == subject(payments=[("d", "x", 5), *PAYMENTS])
    assert subject() == subject(watchlist=[replace(YUSUF, lists=("sanctions 2026",)), Listed("Someone New")])
    assert subject() != subject(watchlist=[replace(YUSUF, born=("1970",))])
    assert subject() != subject(watchlist=[replace(YUSUF, lists=("PEP",))])


def test_a_holder_has_one_finding_with_every_hit_that_is_not_cleared():
    twice = [YUSUF, Listed("Yousef Al Kharrouby", ("own",))]
    [both] = found(watchlist=twice)[1].values()
    [one] = found(watchlist=twice, cleared=both.listings[:1])[1].values()
    assert (both.reason.count("matches"), one.listings) == (2, both.listings[1:])
    assert not found(watchlist=twice, cleared=both.listings)[1]
