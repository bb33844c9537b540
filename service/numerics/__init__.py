"""Quadrature and special functions on the log scale."""
