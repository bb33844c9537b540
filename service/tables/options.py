"""Limits and options for reading a table."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from schemas.wire.codec import TooLargeError
from schemas.wire.faults import Fault, InvalidRequestError

_LINES_PER_ROW = 4
_CHARACTERS_PER_CELL = 32


@dataclass(frozen=True)
class Limits:
    """None means no limit. `size` is in bytes, after decompression."""

    columns: int
    rows: int | None = None
    cells: int | None = None
    size: int | None = None
    cure: str = ""
    """Advice that is appended to the error for a table that is too large."""
    min_line_length: int = 2**20

    @property
    def line_length(self) -> int:
        """The longest allowed line of CSV, which grows where very wide tables are allowed."""
        return max(self.min_line_length, _CHARACTERS_PER_CELL * self.columns)

    def check_columns(self, columns: int) -> None:
        if columns > self.columns:
            raise InvalidRequestError(Fault(("columns",), f"Send at most {self.columns:,} columns, not {columns:,}."))

    def check_rows(self, rows: int, columns: int) -> None:
        if self.rows is not None and rows > self.rows:
            raise self._refusal(f"Send at most {self.rows:,} rows at a time.")
        if self.cells is not None and rows * columns > self.cells:
            raise self._refusal(f"With these columns, send at most {self.cells // columns:,} rows at a time.")

    def check_lines(self, lines: int) -> None:
        """Blank lines do not count as rows, but they take time to read, so they are limited too."""
        if self.rows is not None and lines > (most := _LINES_PER_ROW * self.rows):
            raise self._refusal(f"Send at most {self.rows:,} rows at a time, on at most {most:,} lines.")

    def check_size(self, size: int) -> None:
        if self.size is not None and size > self.size:
            raise self._refusal(f"Unpacked, a table may have {self.size / 2**20:g} MB at most. Send less at a time.")

    def _refusal(self, detail: str) -> TooLargeError:
        return TooLargeError(f"{detail} {self.cure}".strip())


@dataclass(frozen=True)
class Shape:
    """The layout of a table whose column names are unknown. None means that it is detected."""

    has_header: bool | None = None
    separator: str | None = None


@dataclass(frozen=True)
class ReadOptions:
    limits: Limits
    header_names: Collection[str] = ()
    """The header is the first row that has the most of these. With none, it is the first of the widest rows."""
    header_cure: str = "Add a header."
    """Advice that is appended to the error when no header is found."""
    decimal: str | None = None
    """`point` or `comma`. None means that it is detected."""
    encoding: str | None = None
    sheet: str | None = None
    shape: Shape | None = None
    """Used instead of `header_names`, for a table whose columns could have any names or none."""
    chunk_bytes: int = 2**21
    """How much CSV is read at a time. The encoding is detected from the first two chunks."""
    csv_method: Literal["auto", "python"] = "auto"
    """`auto` parses with polars where that is safe. `python` always uses the `csv` module."""
