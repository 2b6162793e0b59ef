"""The saved queries, and links that open one in Browser."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from moneytrail.database.queries import query_text
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import DATABASE, Address
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.text import pattern_name

# The label of the node that each parameter names.
LABELS = {"alert": "Alert", "case_id": "Case", "community": "Community", "account": "Account", "other": "Account"}
_PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class SavedQuery:
    title: str
    phrase: str  # what to type in Bloom
    file: str
    indicator: str | None = None

    @property
    def purpose(self) -> str:
        comment = " ".join(line[3:] for line in query_text(f"browser/{self.file}").splitlines() if line[:2] == "//")
        return re.split(" (?:Parameters|Columns):", comment)[0]

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(_PARAMETER.findall(self.cypher())))

    def cypher(self, expressions: Mapping[str, str] = {}) -> str:
        """The query, with these Cypher expressions in the place of some parameters."""
        given = {"indicator": literal(self.indicator or ""), **expressions}
        return _PARAMETER.sub(lambda found: given.get(found[1], found[0]), statement(self.file))


ALERTS = SavedQuery("The top alerts", "Top alerts", "alerts")
BY_KIND = {
    "alert": SavedQuery("An alert's evidence", "Evidence of alert $alert", "alert"),
    "account": SavedQuery("An account's neighbourhood", "Neighbourhood of account $account", "account"),
    "community": SavedQuery("A community in its window", "Window of community $community", "community"),
    "case": SavedQuery("A case's transfers", "Transfers of case $case_id", "case"),
}
PATHS = SavedQuery("Paths between two accounts", "Paths between $account and $other", "paths")
TOP_COMMUNITIES = [
    SavedQuery(f"Top communities by {name}", f"Top communities by {name}", "top_communities", indicator)
    for indicator, name in {**{key: pattern_name(key) for key in PATTERNS}, "gae_error": "autoencoder error"}.items()
]
SAVED = [ALERTS, *BY_KIND.values(), PATHS, *TOP_COMMUNITIES]


def statement(file: str) -> str:
    """A file of cypher/browser/ without its comments."""
    return "\n".join(line for line in query_text(f"browser/{file}").splitlines() if line[:2] != "//")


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


def query_for(kind: str, id: str) -> str:
    """The query that shows one alert, account, community or case."""
    saved = BY_KIND[kind]
    return saved.cypher({saved.parameters[0]: literal(id)})


def browser_link(address: Address, query: str | None = None) -> str:
    """Opens the local Browser with all but the password filled in, and `query` in its editor."""
    fields = {"dbms": f"bolt://{USER}@localhost:{address.ports.bolt}", "db": DATABASE}
    fields |= {"cmd": "edit", "arg": query} if query else {}
    return f"{address.browser}moneytrail/open.html?{urlencode(fields, safe=':/@', quote_via=quote)}"
