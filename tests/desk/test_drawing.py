"""The drawing that the desk and the written pages share."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from moneytrail.reports.drawing import WIDEST, Arrow, Box, draw

IDS = [f"DE021203000000002020{number:02}" for number in range(12)]
BOXES = {id: Box.of_account(id, "Hans-Joachim Müller-Lüdenscheidt", "intermediary") for id in IDS}


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from(IDS)), max_size=16, unique=True), st.integers(0, 12))
def test_any_flow_fits_the_page_with_every_arrow_and_account(pairs, chain):
    pairs = list(dict.fromkeys([*pairwise(IDS[:chain]), *pairs]))
    boxes = {id: BOXES[id] for pair in pairs for id in pair}
    svg = html.fromstring(draw("A flow", boxes, [Arrow(*pair, "13,430,000.50 EUR") for pair in pairs]))
    assert int(svg.get("width")) <= WIDEST + 8
    assert len(svg.findall(".//path")) == len(pairs)
    assert len(svg.xpath(".//g[@class='box']")) == len(boxes)  # the others are marked as repeats


def test_namesakes_are_told_apart_and_a_cut_name_says_so():
    texts = html.fromstring(draw("A flow", {id: BOXES[id] for id in IDS[:2]}, [Arrow(*IDS[:2])])).xpath(
        ".//text/text()"
    )
    name = "Hans-Joachim Müller-Lüd…"
    assert texts == [name, "DE02…202000 · intermediary", name, "DE02…202001 · intermediary"]
