"""Who holds the accounts: their particulars, which of them are the bank's own, and what they have in common."""
