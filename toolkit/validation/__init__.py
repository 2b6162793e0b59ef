"""How well the queue finds laundering: against known cases, from the past alone, and with planted schemes."""
