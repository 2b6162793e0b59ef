"""From text to amounts, currencies, days and instants."""
