"""Priors as distributions: their log densities, their cuts, and where their mass lies."""
