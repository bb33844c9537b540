"""Reading and writing typed tables in every supported format. This package contains no statistics.

Start from `reading.open_table` or `objects.table_of_rows`, and `writing.open_writer`. Every module but `names` and
`options` imports polars, which is slow to load, so import them lazily.
"""
