"""References for counts, proportions and rates."""
