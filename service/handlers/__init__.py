"""A file for each data type: its likelihood, its default test and its closed forms."""
