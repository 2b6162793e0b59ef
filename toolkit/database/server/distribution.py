"""Neo4j Community, OpenGDS and Browser: fetched once a machine, and checked against `jars.lock` before each use.

They are GPL-3, so they are never shipped, and run as a process of their own.
"""

import hashlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from moneytrail.errors import ServerError
from moneytrail.runtime.notices import SILENT, Notices

DOWNLOADS_AT_ONCE = 8
TRIES = 3


@dataclass(frozen=True)
class Jar:
    folder: str
    coordinates: str  # group:artifact:version[:classifier]
    sha256: str

    def path(self, root: Path) -> Path:
        return root / self.folder / ("-".join(self.coordinates.split(":")[1:]) + ".jar")

    def matches(self, file: Path) -> bool:
        return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def locked_jars(package: str = "moneytrail.database.server") -> list[Jar]:
    lines = files(package).joinpath("jars.lock").read_text("utf-8").splitlines()
    return [Jar(*line.split()) for line in lines if not line.startswith("#")]


def install(jars: list[Jar] | None = None, notices: Notices = SILENT, what: str = "Neo4j, GDS and Browser") -> Path:
    """The folder that holds lib/, plugins/ and web/. Whatever is missing or damaged there is fetched first."""
    jars = jars or locked_jars()
    cache = Path(os.environ.get("MONEYTRAIL_CACHE") or user_cache_path("moneytrail", appauthor=False)).absolute()
    root = cache / f"neo4j-{hashlib.sha256(''.join(jar.sha256 for jar in jars).encode()).hexdigest()[:12]}"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "install.lock"), ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
        whole = pool.map(lambda jar: jar.matches(jar.path(root)), jars)
        if missing := [jar for jar, is_whole in zip(jars, whole, strict=True) if not is_whole]:
            with notices.step(f"Fetching {what} (once a machine)", total=len(missing)) as advance:
                for _ in pool.map(lambda jar: _fetch(jar, root), missing):
                    advance(1)
    return root


def _fetch(jar: Jar, root: Path) -> None:
    from jgo.maven import MavenContext

    mirror = os.environ.get("MONEYTRAIL_MAVEN_MIRROR")
    group, name, version, *classifier = jar.coordinates.split(":")
    for _ in range(TRIES):
        with tempfile.TemporaryDirectory(dir=root, prefix="download-") as scratch:
            maven = MavenContext(
                repo_cache=Path(scratch),
                local_repos=[],
                remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
                timeout=60,
            )
            try:
                fetched = maven.project(group, name).at_version(version).artifact(*classifier).resolve()
            except (OSError, RuntimeError) as error:
                problem = str(error)
                continue
            if jar.matches(fetched):
                jar.path(root).parent.mkdir(exist_ok=True)
                fetched.replace(jar.path(root))
                return
            problem = "its SHA-256 is not the expected one"
    raise ServerError(
        f"{jar.coordinates} could not be fetched: {problem}. Repeat the command when the network is back, "
        "or set MONEYTRAIL_MAVEN_MIRROR to a Maven repository that you can reach."
        + " With --uri, a server of your own takes the place of this one."
        * (jar.folder != "desk")
    )
