"""For the manager and the auditor: how the queue is worked, which risks are covered, and what lies below the cut."""
