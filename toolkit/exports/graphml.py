"""GraphML, for Gephi, yEd, Cytoscape and NetworkX: an account is a node, and each transfer an edge."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from lxml import etree

from moneytrail.exports.tables import as_text
from moneytrail.runtime.files import replacing

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_TYPES = {"b": "boolean", "i": "long", "f": "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ATTRIBUTES = {"node": {"id": "id"}, "edge": {"id": "id", "sender": "source", "receiver": "target"}}


def write_graphml(accounts: pd.DataFrame, transfers: Iterator[pd.DataFrame], path: Path) -> Path:
    first = next(transfers)
    with replacing(path) as draft, etree.xmlfile(str(draft), encoding="utf-8") as file:
        file.write_declaration()
        with file.element("graphml", xmlns=NAMESPACE):
            file.write("\n", *_keys("node", accounts), *_keys("edge", first))
            with file.element("graph", edgedefault="directed"):
                for element in chain(_elements("node", [accounts]), _elements("edge", chain([first], transfers))):
                    file.write(element, "\n")
    return path


def _keys(kind: str, table: pd.DataFrame) -> Iterator[Any]:
    for place, (name, column) in enumerate(table.items()):
        if name not in _ATTRIBUTES[kind]:
            described = {"attr.name": _text(name), "attr.type": _TYPES.get(column.dtype.kind, "string")}
            yield etree.Element("key", {"id": f"{kind[0]}{place}", "for": kind, **described})


def _elements(kind: str, tables: Iterable[pd.DataFrame]) -> Iterator[Any]:
    for table in tables:
        attributes = [_ATTRIBUTES[kind].get(name) for name in table.columns]
        for row in table.itertuples(index=False, name=None):
            element = etree.Element(kind)
            for place, (attribute, text) in enumerate(zip(attributes, map(_text, row), strict=True)):
                if attribute:
                    element.set(attribute, text)
                elif text:
                    etree.SubElement(element, "data", key=f"{kind[0]}{place}").text = text
            yield element


def _text(value: Any) -> str:
    """XML has no way to write most control characters, so their escapes stand for them."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), as_text(value) or "")
