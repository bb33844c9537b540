"""Comparisons of means, and estimates with a standard error."""
