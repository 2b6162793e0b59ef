"""What a load says of accounts."""
