"""Several analysts on one server, each with a sign-in and a folder of their own."""

import json
from typing import Any

import pandas as pd

from moneytrail.audit import analysts
from moneytrail.audit.log import RUN, read_entries
from moneytrail.workspace.base import Base


class TeamVerbs(Base):
    def analysts(self) -> pd.DataFrame:
        """The server's named users."""
        return pd.DataFrame({"analyst": analysts.analysts(self.db)})

    def add_analyst(self, name: str) -> str:
        """Give a person a sign-in of their own on the server, and return its password, which is stored nowhere."""
        return analysts.add_analyst(self.db, name)

    def remove_analyst(self, name: str) -> None:
        analysts.remove_analyst(self.db, name)

    def remember(self, **changes: Any) -> None:
        """A folder that joins a server takes over the settings of its latest run, such as the time zone."""
        before = self.settings.uri
        super().remember(**changes)
        if self.settings.uri != before and (runs := read_entries(self.db, RUN)):
            own, theirs = self.settings.model_dump(mode="json"), json.loads(runs[-1]["settings"])
            unset = own.keys() - self.settings.model_fields_set
            super().remember(**{name: value for name, value in theirs.items() if name in unset and value != own[name]})
