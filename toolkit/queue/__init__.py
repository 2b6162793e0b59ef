"""From the detectors' findings to one queue of alerts with lasting ids, and a risk for accounts and transfers."""
