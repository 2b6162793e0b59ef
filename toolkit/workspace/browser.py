"""Opening Neo4j Browser."""

import webbrowser

from moneytrail.browser.queries import browser_link, query_for
from moneytrail.database.server.home import USER
from moneytrail.exports.selection import Subject
from moneytrail.workspace.exports import ExportVerbs


class BrowserVerbs(ExportVerbs):
    def browse(self, id: str | None = None, *, open: bool = True) -> dict[str, str | None]:
        """Open Browser, with the query for an alert, case, community or account in its editor.

        The answer has that `query`, and the `link`, `user` and `password_file`. With someone's own server it has
        `assets` in their place: a folder with the style, guide and saved queries.
        """
        db = self.db
        subject = None if id is None else Subject.named(db, id)
        query = query_for(subject.kind, subject.id) if subject else None
        if self.server is None:
            self.export("browser")
            return {"query": query, "assets": str(self.folder / "exports")}
        link = browser_link(self.server.start(), query)
        if open:
            webbrowser.open(link)
        return {"query": query, "link": link, "user": USER, "password_file": str(self.server.home / "password")}
