"""One signal a file. Each weighs some transfers against the baseline."""
