"""The stored alerts, and accounts and transfers by their risk."""
