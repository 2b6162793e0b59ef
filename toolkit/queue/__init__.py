"""From the detectors' findings to the queue's alerts and each account's risk."""
