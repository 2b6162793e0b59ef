"""The Python interface. Each verb reads its arguments, calls the part that does the work, and gives a table."""

from moneytrail.workspace.cases import CaseVerbs
from moneytrail.workspace.oversight import OversightVerbs
from moneytrail.workspace.running import RunVerbs
from moneytrail.workspace.server import ServerVerbs
from moneytrail.workspace.verdicts import VerdictVerbs


class Workspace(RunVerbs, OversightVerbs, VerdictVerbs, CaseVerbs, ServerVerbs):
    """A folder with settings, a database and results. It has the verbs of the command line, and gives DataFrames.

    >>> workspace = Workspace("case-2024")
    >>> workspace.run("ledger.csv", window="month")
    >>> workspace.alerts(limit=10)

    Where a verb takes `by`, that names who acts. Under a named sign-in it can be no one else.
    """
