"""Counts, proportions and rates."""
