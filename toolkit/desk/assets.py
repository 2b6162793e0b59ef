"""The scripts and styles that the desk serves: its own, those of the written pages, and two libraries."""

import hashlib
from dataclasses import dataclass
from importlib.resources import files
from zipfile import ZipFile

from moneytrail.database.server.distribution import install, locked_jars
from moneytrail.runtime.notices import Notices

SHARED = ("page.css", "alert.css")


@dataclass(frozen=True)
class Assets:
    content: dict[str, bytes]  # by file name
    version: str  # a part of each address, so that a browser may keep them for good


def read_assets(notices: Notices) -> Assets:
    content = {file.name: file.read_bytes() for file in files("moneytrail.desk").joinpath("static").iterdir()}
    content |= {name: files("moneytrail.reports").joinpath("templates", name).read_bytes() for name in SHARED}
    jars = locked_jars("moneytrail.desk")
    root = install(jars, notices, "htmx and Cytoscape")
    for jar in jars:
        _, package, version = jar.coordinates.split(":")
        name = f"{package.removesuffix('.org')}.min.js"
        with ZipFile(jar.path(root)) as archive:
            content[name] = archive.read(f"META-INF/resources/webjars/{package}/{version}/dist/{name}")
    return Assets(content, hashlib.sha256(b"".join(content[name] for name in sorted(content))).hexdigest()[:12])
