"""The pairs here are invented, and model-labelled."""

import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moneytrail.runtime.memo import Memo
from moneytrail.screening.blocking import sought_keys, stored_keys
from moneytrail.screening.comparing import compare_births
from moneytrail.screening.matching import Listed, Query, match
from moneytrail.screening.parsing import readings

ALERTS = [
    ("Youssef El-Haddady", "Yusuf al-Hadadi"),
    ("JELEZNIAKOFF, Victor", "Viktor Zhelezniakov"),
    ("Jurij Tschernyschew", "Yuri Chernyshev"),
    ("Юрий Чернышев", "Yuri Petrovich CHERNYSHEV"),
    ("Serhii Hlushko", "Sergey Hlushko"),
    ("محمد رشيد الخطيب", "Mohammed Rashid al-Khatib"),
    ("דוד לוינסון", "David Levinson"),
    ("王建国", "Wang Jianguo"),
    ("김정철", "Kim Jong Chol"),
    ("Γιώργος Παπαδάκης", "Giorgos Papadakis"),
    ("रमेश शर्मा", "Ramesh Sharma"),
    ("Abdel Rahman Qasimi", "Abdulrahman Kassimi"),
    ("Bill Thackeray", "William Thackeray"),
    ("W. Thackeray", "William Makepeace Thackeray"),
    ("JP Delacroix", "Jean-Paul Delacroix"),
    ("Dr. Juergen Muellerhof", "Jürgen Müllerhof"),
    ("Marisol Quintanar", "Marisol Quintanar Ibarra"),
    ("MarisolQuintanarIbarra", "Marisol Quintanar Ibarra"),
    ("Marisol Qiuntanar Ibarra", "Marisol Quintanar Ibarra"),
    ("M\N{CYRILLIC SMALL LETTER A}ris\N{CYRILLIC SMALL LETTER O}l Qu1ntanar", "Marisol Quintanar"),
    ("Anton Brezhko 14 Harbour Road Limassol", "Anton Ilyich Brezhko"),
    ("ORIENT PEARL SHIPPING", "Orient Pearl Shipping FZE"),
    ("Orient Perl Shiping F.Z.E.", "Orient Pearl Shipping FZE"),
    ("Orient Pearl Shipping Ltd PO Box 9 Dubai", "Orient Pearl Shipping FZE"),
    ("Общество с ограниченной ответственностью «Северсталькон»", "Severstalkon LLC"),  # noqa: RUF001
    ("Velmont Intl Mgmt Aktiengesellsch", "Velmont International Management AG"),
    ("Blue Star Marine (Cyprus) Ltd", "Bluestar Marine Limited"),
    ("Kestrel Foods t/a Norvane Metals", "Norvane Metals Inc."),
    ("SARL Dupont Freres", "Dupont Frères S.à r.l."),
    ("Nordwind G.m.b.H. & Co. KG", "Nordwind GmbH & Co KG"),
    ("Norvane Metals Limted", "Norvane Metals Limited"),
    ("zhelezniakovviktor", "Viktor Zhelezniakov"),
    ("V.I. Brezhko", "Viktor Ilyich Brezhko"),
    ("سمير نصر الله", "Samir Nasrallah"),
    ("7th Wave Traders", "Seventh Wave Traders Ltd"),
]
NO_HITS = [
    ("Ivan Zhelezniakov", "Viktor Zhelezniakov"),
    ("Viktor Zelenka", "Viktor Zhelezniakov"),
    ("Viktor", "Viktor Zhelezniakov"),
    ("B. Zhelezniakov", "Viktor Zhelezniakov"),
    ("John David Smithson", "John Michael Smithson"),
    ("Wang Jianhua", "Wang Jianguo"),
    ("Orient Star Shipping FZE", "Orient Pearl Shipping FZE"),
    ("Global Shipping Ltd", "Orient Global Shipping FZE"),
    ("KLM Trading Ltd", "KLN Trading Ltd"),
    ("Ocean Pride 7 Ltd", "Ocean Pride 9 Ltd"),
    ("Ltd", "Norvane Ltd"),
]


def score(seen, listed, **facts):
    return max((hit.score for hit in match([Query(seen, **facts)], [listed])), default=0)


@pytest.mark.parametrize(("seen", "listed"), ALERTS)
def test_one_name_written_otherwise(seen, listed):
    assert score(seen, Listed(listed)) >= 80
    sought = {key for name in readings(seen) for key in sought_keys(name)}
    assert any(sought.intersection(stored_keys(name)) for name in readings(listed))


@pytest.mark.parametrize(("seen", "listed"), NO_HITS)
def test_other_names(seen, listed):
    assert score(seen, Listed(listed)) == 0


def test_a_surname_alone_can_be_looked_up_but_raises_nothing():
    assert 70 <= score("Zhelezniakov", Listed("Viktor Zhelezniakov")) < 80


def test_dates_of_birth_weigh():
    listed = Listed("Viktor Zhelezniakov", born=("1961-03-04", "1963"))
    dates = ("1961-03-04", "1963-07-07", None, "1961-04-03", "1990-01-02")
    assert [compare_births(born, listed.born) for born in dates] == [
        "same",
        "same year",
        "unknown",
        "close",
        "different",
    ]
    scores = [score("Victor Zheleznyakov", listed, born=born) for born in dates]
    assert scores == sorted(set(scores), reverse=True)
    assert scores[-1] < 80 < scores[-2]


def test_common_words_say_less_than_rare_ones():
    crowd = [Listed(name) for n in range(40) for name in (f"Ali {'x' * n}berg", f"{'z' * n}ora Khan")]
    hits = match([Query("Ali Khan"), Query("Ilo Varga")], [*crowd, Listed("Ali Khan"), Listed("Ilo Varga")])
    best = {hit.listed.name: hit.score for hit in hits}
    assert 80 <= best["Ali Khan"] < best["Ilo Varga"] == 100


def test_the_order_of_the_list_does_not_matter():
    watchlist, queries = [Listed(listed) for _, listed in ALERTS], [Query(seen) for seen, _ in ALERTS]
    assert match(queries, watchlist) == match(queries, random.Random(1).sample(watchlist, len(watchlist)))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=30) | st.text("abl ,.(-'1", max_size=12), st.text("abl ,.-", max_size=12))
def test_any_text_that_has_words_matches_itself(text, other):
    hits = match([Query(text), Query(other)], [Listed(text)])
    assert any(hit.query == 0 for hit in hits) == bool(readings(text))


def test_a_memo_changes_no_hit_as_names_come_and_go():
    dice, memo = random.Random(5), Memo()
    names = [*ALERTS, ("Ali Kahn", "Ali Khan"), ("Ali Khan (Norvane Metals)", "Ilo Varga")]
    for _ in range(8):
        crowd = [Listed(f"{word} {'x' * n}berg") for word in ("Ali", "Khan") for n in range(dice.randrange(12))]
        watchlist = crowd + [Listed(name, kind=dice.choice([None, "firm"])) for _, name in names if dice.random() < 0.8]
        queries = [Query(name) for name, _ in dice.sample(names, 30)]
        hits = match(queries, watchlist, partial=False, memo=memo)
        assert len(hits) > 10
        assert hits == match(queries, watchlist, partial=False)
    memo = pickle.loads(pickle.dumps(Memo(memo.changed)))
    assert match(queries[::-1], watchlist, partial=False, memo=memo)
    assert not memo.changed
