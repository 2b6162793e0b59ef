import subprocess
import sys

BEGIN = """
import sys, time
from moneytrail.cli import console
from moneytrail.runtime.threads import in_background
seconds = float(sys.argv.pop())
in_background(lambda: (time.sleep(seconds), print("finished")))
"""


def ended(last_line, seconds):
    line = [sys.executable, "-c", BEGIN + last_line, "no-such-command", str(seconds)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120)


def test_python_does_not_shut_down_under_work_in_the_background():
    assert ended("sys.exit(3)", 0.5).stdout == "finished\n"


def test_a_command_that_fails_does_not_wait_for_it():
    done = ended("console()", 600)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no-such-command" in done.stderr
