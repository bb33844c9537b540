"""Sampling distributions: how the outcome of a planned study varies, for predictions and designs."""
