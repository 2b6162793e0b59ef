import json
import subprocess
import sys
from pathlib import Path

import pytest

from moneytrail import Workspace

FORMAT_1 = Path(__file__).parent / "format-1"
KILLED_UPGRADE = """
import os, sys
from moneytrail import Workspace
from moneytrail.migrations import runner
steps = runner.steps_from(1)
runner.steps_from = lambda format: [steps[0], lambda *_: os._exit(9)]
Workspace(sys.argv[1]).alerts()
"""


@pytest.fixture(scope="session")
def recorded():
    """What the release listed in that workspace."""
    return json.loads((FORMAT_1 / "recorded.json").read_text("utf-8"))


@pytest.fixture(scope="package")
def upgraded(tmp_path_factory):
    """The released workspace, whose upgrade was killed after its first step and then done by the next command.

    The tests of this folder share it, so only test_upgrade.py's last test changes it.
    """
    workspace = Workspace(tmp_path_factory.mktemp("released") / "workspace")
    try:
        workspace.restore(FORMAT_1 / "workspace.dump")
        killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, workspace.folder], check=False)
        assert killed.returncode == 9
        workspace.start()
        yield workspace
    finally:
        workspace.stop()
