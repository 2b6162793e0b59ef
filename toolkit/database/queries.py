"""The queries in the `cypher` folder."""

import re
from functools import cache
from importlib.resources import files
from textwrap import indent


@cache
def query_text(name: str) -> str:
    """The text of cypher/<name>.cypher. The line `// include area/name` stands for that file."""
    text = files("moneytrail.cypher").joinpath(f"{name}.cypher").read_text("utf-8")
    return re.sub(r"(?m)^( *)// include (\S+)\n", lambda line: indent(query_text(line[2]), line[1]), text)


def queries_in(folder: str) -> list[str]:
    """The names of a folder's queries, sorted."""
    found = (file.name for file in files("moneytrail.cypher").joinpath(folder).iterdir())
    return sorted(f"{folder}/{name.removesuffix('.cypher')}" for name in found if name.endswith(".cypher"))
