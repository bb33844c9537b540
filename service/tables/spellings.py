"""A column's raw values, for callers to whom `none` or `-` may be a level and not a missing value."""

from service.tables.columns import Levels, factorize
from service.tables.table import Block


def spellings(block: Block, position: int) -> Levels:
    return factorize(block.cells.to_series(position))
