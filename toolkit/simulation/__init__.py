"""A seeded, invented bank: ordinary lives, honest look-alikes and laundering schemes, with the truth about each."""

from moneytrail.simulation.bank import Bank, simulate

__all__ = ["Bank", "simulate"]
