from dataclasses import replace

import pandas as pd
import pytest
from people import bank, links_in, summary

from moneytrail.customers import contacts
from moneytrail.customers.links import find_links
from moneytrail.runtime.memo import Memo
from moneytrail.runtime.summaries import Summaries

SURNAMES = "Abel Brandt Costa Duval Evans Fink Gill Horn Ito Jansen".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("keys", "same", "others"),
    [
        (
            contacts.address_keys,
            ["Mühlenstraße 7a, 09902 Elbtal", "MUEHLENSTR. 7 A 09902 ELBTAL", "Muhlen Strasse 7a, Elbtal 09902"],
            ["Mühlenstraße 7, 09902 Elbtal", "Mühlenweg 7a, 09902 Elbtal"],
        ),
        (
            contacts.address_keys,
            ["Flat 2, 14 High Street, Leeds LS1 4AB", "14 High St, Apt. 2, Leeds, LS14AB"],
            ["Flat 14, 2 High Street, Leeds LS1 4AB", "Flat 3, 14 High Street, Leeds LS1 4AB"],
        ),
        (
            contacts.phone_keys,
            ["+49 171 5550182", "0171/555 01 82", "0049 (0)171 5550182", "491715550182", "1715550182"],
            ["+43 171 5550182", "+49 171 5550183"],
        ),
        (contacts.email_keys, ["a.b@gmail.com", "AB+x@googlemail.com", "A <ab@gmail.com>"], ["a.b@x.org", "ab@x.org"]),
    ],
)
def test_values_as_people_vary_them(keys, same, others):
    found = keys(pd.Series(same + others)).tolist()
    assert len(set(found[: len(same)])) == 1
    assert len(set(found) - {""}) == 1 + len(others)


def test_fillers_join_nobody():
    filler = {
        "address": "09901 Elbtal",
        "phone": "+49 000 0000000",
        "email": "none@bank.example",
        "device": "iPhone 15",
    }
    assert not summary(links_in([filler, filler, {"phone": "0123456789"}, {"phone": "0123456789"}]))


def test_an_address_and_a_phone_make_one_herd():
    flat, phone = {"address": "Quay 7, Leith"}, {"phone": "07700 900417"}
    links = links_in([flat, flat | phone, phone, {}])
    assert summary(links) == {("address", "found", "c0", "c1"), ("phone", "found", "c1", "c2")}
    assert links.group.tolist() == [0, 0, 0, -1, -1]
    assert [link.kind for link in links.among([0, 1, 3])] == ["address"]


def test_a_customers_own_accounts_are_no_link():
    assert not summary(links_in([{"owner": "K", "address": "Quay 7, Leith"}] * 2))


def test_a_hall_joins_nobody_but_a_large_family_is_a_household():
    hall = links_in([{"name": f"Jo {name}", "address": "Campus 1, Leith"} for name in SURNAMES])
    assert [link.status for link in hall] == ["crowded"]
    assert hall.group.max() == -1
    assert links_in([{"name": f"{name} Ross", "address": "Campus 1, Leith"} for name in SURNAMES]).group.max() == 0


def test_a_slip_in_an_address_is_only_a_suggestion():
    links = links_in(
        [{"address": "Hafengasse 7, 09902 Elbtal"}, {"address": "Hafengasse 7"}, {"address": "Hafengasse 8"}]
    )
    assert summary(links) == {("address", "suggested", "c0", "c1")}
    assert links.group.max() == -1


def test_an_owner_joins_their_firms():
    links = links_in([{"ubo": "Kc2"}, {"ubo": "Kc2; Ines Quiroga"}, {}, {"ubo": "QUIROGA, Inés"}])
    assert summary(links) == {("owner", "found", "c0", "c1", "c2"), ("owner", "found", "c1", "c3")}


def test_names_join_as_far_as_they_are_rare():
    town = [{"name": f"{first} {last}"} for first in ("Ann", "Bob", "Cy") for last in SURNAMES]
    outside = {"f1": "Larnex Capital Ltd", "f2": "LARNEX CAPITAL LIMITED", "p1": "Zofia Wrona", "p2": "Wrona, Zofia"}
    links = links_in(town, outside | {"common": "Bob Fink", "own": "Ann Abel"})
    assert summary(links) == {
        ("name", "found", "f1", "f2"),
        ("name", "suggested", "p1", "p2"),
        ("name", "found", "c0", "own"),
    }
    holder = dict(zip(links.ledger.accounts.id, links.holder, strict=True))
    assert holder["f1"] == holder["f2"] != holder["p1"] != holder["p2"]


def test_two_customers_with_one_name_and_birthday_are_suggested():
    links = links_in([{"name": "Ann Abel", "dob": born} for born in ("1980-01-02", "2 Jan 1980", "1991-05-06")])
    assert summary(links) == {("name", "suggested", "c0", "c1")}


def test_people_confirm_and_undo():
    customers = [{"phone": "07700 900417"}] * 2
    outside = {"p1": "Zofia Wrona", "p2": "Zofia Wrona"}
    found = {link.kind: link for link in links_in(customers, outside)}
    judged = [replace(found["name"], status="confirmed"), replace(found["phone"], status="undone")]
    undone = ("phone", "undone", "c0", "c1")
    assert summary(links_in(customers, outside, judged=judged)) == {undone, ("name", "confirmed", "p1", "p2")}
    later = summary(links_in(customers, outside | {"p3": "Zofia Wrona"}, judged=judged))
    assert later == {undone, ("name", "confirmed", "p1", "p2"), ("name", "suggested", "p1", "p2", "p3")}


def test_links_are_remembered_until_the_customers_change(tmp_path):
    home = {"address": "Quay 7, Leith"}
    people = [home | {"name": "Ada Voss"}, {"name": "Bo Lind"}, home | {"name": "Cy Voss"}]

    def computed(*facts):
        memo = Memo.read(summaries := Summaries(tmp_path))
        assert list(find_links(*bank(*facts), memo=memo)) == list(links_in(*facts)) != []
        memo.write(summaries)
        return set(memo.changed)

    assert computed(people) == {"contacts", "names"}
    assert computed(people) == set()
    assert computed(people, {"a": "Ada Voss", "b": "Quill Ltd"}) == {"names"}  # these come before all other accounts
    assert "contacts" in computed([people[0], people[1] | home, people[2]])
