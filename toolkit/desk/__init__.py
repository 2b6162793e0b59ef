"""The desk: an investigator's day in the browser, as a thin layer over `Workspace`."""
