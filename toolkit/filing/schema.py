"""A unit's own XSD. Every country changes goAML's code lists and what is mandatory, so none is built in."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from moneytrail.errors import InputError

Node = Any  # an lxml element
XS = "{http://www.w3.org/2001/XMLSchema}"
PARTICLES = ELEMENT, SEQUENCE, CHOICE, ALL = [XS + tag for tag in ("element", "sequence", "choice", "all")]
_LONGEST_MESSAGE = 260  # one on a code list quotes the whole list


class Schema:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"There is no schema {path}. Your unit offers its XSD in its goAML portal.")
        try:
            root = etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False, no_network=True))
            if list(root.iter(XS + "include", XS + "import", XS + "redefine")) or root.get("targetNamespace"):
                raise InputError(f"{path} has a namespace or refers to other files, and no goAML schema does.")
            # goAML checks with .NET, where ^ and $ are anchors. The standard takes them for letters.
            for pattern in root.iter(XS + "pattern"):
                pattern.set("value", re.sub(r"^\^|(?<!\\)\$$", "", pattern.get("value", "")))
            self.unchecked_rules = len(rules := list(root.iter(XS + "assert")))  # of XSD 1.1, which lxml lacks
            for rule in rules:
                rule.getparent().remove(rule)
            self._validator = etree.XMLSchema(root)
        except (etree.XMLSyntaxError, etree.XMLSchemaParseError) as error:
            raise InputError(f"{path} is not an XML schema: {error}") from None
        self._types = {one.get("name"): one for one in root.iterchildren(XS + "complexType", XS + "simpleType")}
        self._elements = {one.get("name"): one for one in root.iterchildren(ELEMENT)}
        if "report" not in self._elements:
            raise InputError(f"{path} is not the schema of a goAML report: it has no element `report`.")
        self.report = self._elements["report"]

    def declared(self, element: Node) -> Node:
        """The declaration itself, where `element` only refers to one."""
        return self._elements.get(element.get("ref"), element)

    def content(self, element: Node) -> list[Node]:
        """The sequences and choices inside an element, those of its base types first. One that holds text has none."""
        return [one for kind in reversed(list(self._lineage(element))) for one in kind.iterchildren(*PARTICLES)]

    def is_time(self, element: Node) -> bool:
        names = (element.get("type", ""), *(kind.get("base", "") for kind in self._lineage(element)))
        return any(name.endswith(":dateTime") for name in names)

    def longest(self, name: str) -> int | None:
        """The most characters in one of the report's own elements."""
        kinds = (kind for one in self.report.iter(ELEMENT) if one.get("name") == name for kind in self._lineage(one))
        return next((int(limit.get("value")) for kind in kinds for limit in kind.iterchildren(XS + "maxLength")), None)

    def faults(self, report: Node) -> list[tuple[Node, str]]:
        """Each element that the schema refuses, and why."""
        self._validator.validate(report)
        return [
            (next(iter(report.xpath(fault.path or ".")), report), _shortened(fault.message))
            for fault in self._validator.error_log
        ]

    def _lineage(self, element: Node) -> Iterator[Node]:
        """An element's type, then the step by which that derives from another, then that other, and so on."""
        kind = next(element.iterchildren(XS + "complexType", XS + "simpleType"), self._types.get(element.get("type")))
        while kind is not None:
            yield kind
            holder = next(kind.iterchildren(XS + "complexContent", XS + "simpleContent"), kind)
            if (step := next(holder.iterchildren(XS + "extension", XS + "restriction"), None)) is None:
                return
            yield step
            kind = self._types.get(step.get("base"))


def _shortened(message: str) -> str:
    message = re.sub(r"^Element '[^']*': (\[facet '\w+'\] )?", "", message)
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
