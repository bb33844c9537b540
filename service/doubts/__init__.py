"""Doubts: input that is valid, but probably not what was meant. Each file declares one as its `DOUBT`."""
