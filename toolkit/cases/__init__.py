"""What people decided: verdicts, suppressions and cases, all of which follow from the audit log."""
