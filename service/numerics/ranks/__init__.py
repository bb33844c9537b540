"""The probability that normal values from two groups fall in a given order."""
