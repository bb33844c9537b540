"""Measurements of accuracy and speed, run from the repository root with `python -m`."""
