"""What is ordinary for a party, its peers and the ledger."""
