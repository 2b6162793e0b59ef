"""What each setting that exists only for speed is worth: a whole run in a new workspace, with all and without one.

usage: tuning.py LEDGER [SETTING...]      the settings are compiler and collections

The figures are processor seconds of this process and of the server, which other work on the machine disturbs least.
"""

import gc
import subprocess
import sys
import tempfile
from time import process_time

import psutil

SETTINGS = ("compiler", "collections")


def run(ledger: str, without: str) -> None:
    if without != "collections":
        gc.set_threshold(500_000)  # as the command line does
    from moneytrail import Workspace
    from moneytrail.database.server import java

    if without == "compiler":
        java._OPTIONS = tuple(option for option in java._OPTIONS if not option.startswith("-XX:Tier4"))
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        try:
            workspace.run(ledger)
            server = sum(psutil.Process(workspace.server_status()["pid"]).cpu_times()[:2])
        finally:
            workspace.stop()
    print(f"without {without}: Python {process_time():.1f} s, the server {server:.1f} s", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--without"]:
        run(sys.argv[3], sys.argv[2])
    elif len(sys.argv) < 2:
        sys.exit(__doc__)
    else:
        for setting in ("nothing", *(sys.argv[2:] or SETTINGS)):
            subprocess.run([sys.executable, __file__, "--without", setting, sys.argv[1]], check=True)
