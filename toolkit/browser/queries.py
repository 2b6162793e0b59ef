"""The saved queries, and links that open one in Browser."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Self
from urllib.parse import quote, urlencode

from moneytrail.database.queries import query_text
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import DATABASE, Address
from moneytrail.patterns.indicators import stored_community_query
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.text import pattern_name

# The label of the node that each parameter names.
LABELS = {"alert": "Alert", "case_id": "Case", "community": "Community", "account": "Account", "other": "Account"}
_PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class SavedQuery:
    title: str
    phrase: str  # what to type in Bloom
    purpose: str
    text: str
    file_name: str | None = None  # in queries.zip, where that is not its title

    @classmethod
    def of(cls, title: str, phrase: str, file: str, **fixed: str | None) -> Self:
        """A file of cypher/browser/, with some of its parameters fixed."""
        values = {name: "null" if value is None else literal(value) for name, value in fixed.items()}
        text = _filled(statement(file), values)
        return cls(title, phrase, _purpose(f"browser/{file}"), text)

    @classmethod
    def of_indicator(cls, pattern: str) -> Self:
        """Its comments stay, since they are its definition in words."""
        name = pattern_name(pattern)
        purpose, text = _purpose(f"indicators/{pattern}"), stored_community_query(pattern)
        return cls(
            f"Indicator: {name}", f"Who has the {name} indicator in $community", purpose, text, f"indicator {pattern}"
        )

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(_PARAMETER.findall(self.text)))

    def cypher(self, expressions: Mapping[str, str] = {}) -> str:
        """The query, with these Cypher expressions in the place of some parameters."""
        return _filled(self.text, expressions)


def statement(file: str) -> str:
    """A file of cypher/browser/ without its comments."""
    return "\n".join(line for line in query_text(f"browser/{file}").splitlines() if line.lstrip()[:2] != "//")


def _purpose(query: str) -> str:
    comment = takewhile(lambda line: line.startswith("//"), query_text(query).splitlines())
    return re.split(" (?:Parameters|Columns):", " ".join(line[3:] for line in comment))[0]


def _filled(text: str, expressions: Mapping[str, str]) -> str:
    return _PARAMETER.sub(lambda found: expressions.get(found[1], found[0]), text)


def literal(text: str) -> str:
    """`text` as a Cypher string, for where a query cannot have parameters.

    Cypher reads \\u0027 as a quote even inside a string, so quotes and backslashes get their short escapes. Browser
    cuts a link at & and #, and a script at ;, so all other punctuation gets the long one.
    """

    def escape(found: re.Match[str]) -> str:
        if found[0] in "'\\":
            return "\\" + found[0]
        return "".join(f"\\u{unit}" for unit in found[0].encode("utf-16-be").hex(" ", 2).split())

    return "'" + re.sub(r"[^\w .:/()-]", escape, text) + "'"


ALERTS = SavedQuery.of("The top alerts", "Top alerts", "alerts")
BY_KIND = {
    "alert": SavedQuery.of("An alert's evidence", "Evidence of alert $alert", "alert"),
    "account": SavedQuery.of("An account's neighbourhood", "Neighbourhood of account $account", "account"),
    "community": SavedQuery.of("A community in its window", "Window of community $community", "community"),
    "case": SavedQuery.of("A case's transfers", "Transfers of case $case_id", "case"),
}
PATHS = SavedQuery.of("Paths between two accounts", "Paths between $account and $other", "paths", start=None, end=None)
UNUSUAL = SavedQuery.of("Top communities of unusual flows", "Top communities of unusual flows", "unusual_communities")
TOP_COMMUNITIES = [
    SavedQuery.of(f"Top communities by {name}", f"Top communities by {name}", "top_communities", indicator=indicator)
    for indicator, name in {**{key: pattern_name(key) for key in PATTERNS}, "gae_error": "autoencoder error"}.items()
]
INDICATORS = [SavedQuery.of_indicator(pattern) for pattern in PATTERNS]
SAVED = [ALERTS, *BY_KIND.values(), PATHS, UNUSUAL, *TOP_COMMUNITIES, *INDICATORS]


def query_for(kind: str, id: str) -> str:
    """The query that shows one alert, account, community or case."""
    saved = BY_KIND[kind]
    return saved.cypher({saved.parameters[0]: literal(id)})


def browser_link(address: Address, query: str | None = None) -> str:
    """Opens the local Browser with all but the password filled in, and `query` in its editor."""
    fields = {"dbms": f"bolt://{USER}@localhost:{address.ports.bolt}", "db": DATABASE}
    fields |= {"cmd": "edit", "arg": query} if query else {}
    return f"{address.browser}moneytrail/open.html?{urlencode(fields, safe=':/@', quote_via=quote)}"
