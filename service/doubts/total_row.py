"""A row that is the sum, mean or sd of the others."""

from service.doubts.summaries import total_rows

__all__ = ["total_rows"]
