"""A model fitted to labels or verdicts, which refines the ranking."""
