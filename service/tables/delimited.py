"""Reading CSV and TSV, in bounded memory.

Polars parses any chunk that follows RFC 4180 and whose rows all have the header's width. It does not report short
rows or stray quotes, so other chunks go to the standard library's slower `csv` module.
"""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.wire.codec import UnreadableError
from schemas.wire.formats import Format
from service.tables.columns import Indices, frame_of
from service.tables.dialect import LINE, Layout, find_layout
from service.tables.header import RowFilter, csv_reader, no_rows
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block, Dialect, Table, block_rows
from service.tables.text import decoded

_QUOTE, _NEWLINE, _RETURN, _SPACE = b'"\n\r '


def read_delimited(stream: IO[bytes], table_format: Format, reading: ReadOptions) -> Table:
    longest = reading.limits.line_length
    encoding, chunks = decoded(stream, reading)
    top = next(chunks, "")
    while len(top) <= longest and (more := next(chunks, "")):
        top += more
    if top.strip() and not reading.shape and "\n" not in top and "\r" not in top:
        raise no_rows("It is all on one line. If curl sent it, use `--data-binary`, since `-d` removes line breaks.")
    layout = find_layout(top, reading)
    if layout.characters > longest:
        raise _too_long(layout.lines, longest)
    chunks = chain([top[layout.characters :]], chunks)
    if reading.limits.rows is not None and reading.limits.size is not None:  # with a size limit, it is all in memory
        _refuse_too_many(held := list(chunks), reading.limits.rows, reading.limits)
        chunks = iter(held)
    blocks = _Parser(layout, reading).blocks(chunks)
    return Table(Dialect(table_format, layout.separator, encoding, header_line=layout.lines), blocks, reading)


def _refuse_too_many(chunks: Sequence[str], most: int, limits: Limits) -> None:
    """Enforce the row limit by counting lines that contain a digit. Parsing irregular text first would take seconds."""
    if sum(map(len, chunks)) <= 2 * most or sum(each.count("\n") or each.count("\r") for each in chunks) <= most:
        return
    rows = quotes = 0
    for chunk in chunks:
        unquoted = pl.Series(['"' * (quotes % 2) + chunk]).str.replace_all('"[^"]*(?:"|$)', "0")
        rows, quotes = rows + unquoted.str.count_matches(r"[0-9][^\r\n]*[\r\n]").item(), quotes + chunk.count('"')
        limits.check_rows(rows, 1)


def _too_long(line: int, longest: int) -> UnreadableError:
    return UnreadableError(
        f"Line {line} is longer than {longest / 2**20:.3g} MB. Shorten its longest cell, or give each row a line."
    )


def _bad_quote(line: int, within: str = "") -> UnreadableError:
    return UnreadableError(
        f"The row at line {line} has a quote that is not closed{within}. Put a cell that has quotes in it within "
        "quotes, and double those inside."
    )


class _Parser:
    """Parses the text below the header into blocks."""

    def __init__(self, layout: Layout, reading: ReadOptions) -> None:
        self._names, self._separator, self._method = layout.names, layout.separator, reading.csv_method
        self._limits, self._longest = reading.limits, reading.limits.line_length
        self._filter = RowFilter(layout.names, reading, layout.separator)
        self._schema = pl.Schema({str(position): pl.String() for position in range(len(layout.names))})
        self._line = layout.lines + 1
        """The number of the first line that is not yet in a block."""
        self._pending = ""
        """The unparsed text from that line on."""

    def blocks(self, chunks: Iterator[str]) -> Iterator[Block]:
        chunk: str | None = next(chunks)
        while chunk is not None:
            text, chunk = self._pending + chunk, next(chunks, None)
            # A final CR may be the first half of a CRLF that the next chunk completes.
            end = len(text) if chunk is None else max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            fast = self._with_polars(text[:end], is_last=chunk is None) if self._method == "auto" else None
            for block in self._with_csv(text[:end], is_last=chunk is None) if fast is None else [fast]:
                self._limits.check_lines(self._line)
                yield self._filter.data_rows(block)
            is_in_quotes = bool(self._pending)
            self._pending += text[end:]
            if len(self._pending) > self._longest:
                within = f" within {self._longest / 2**20:.3g} MB"
                raise _bad_quote(self._line, within) if is_in_quotes else _too_long(self._line, self._longest)

    def _with_polars(self, text: str, *, is_last: bool) -> Block | None:
        """None if polars might read the text differently from the `csv` module."""
        # Polars does not accept CR alone as a line ending, and drops a byte-order mark at the start of a chunk.
        if text.endswith("\r") or "\ufeff" in text:
            return None
        # With a leading newline, every row has a byte before it, and polars cannot mistake the text for gzip.
        data = b"".join((b"\n", text.encode(), b"" if text.endswith("\n") or not text else b"\n"))
        codes = np.frombuffer(data, dtype=np.uint8)
        found = self._row_ends(data, codes)
        if found is None or (is_last and found[0][-1] < len(data) - 1):
            return None
        ends, lines, separators = found
        lengths = np.diff(ends)
        is_empty = lengths - (codes[ends[1:] - 1] == _RETURN) == 1
        widths = np.diff(np.searchsorted(separators, ends)) + 1
        if (widths[~is_empty] != len(self._names)).any() or lengths.max(initial=0) > self._longest:
            return None
        rows, self._pending = data[: ends[-1] + 1], data[ends[-1] + 1 :].decode()
        if is_empty.any():  # polars would expand each blank line to a full row of nulls
            rows = b"\n" + codes[1 : ends[-1] + 1][np.repeat(~is_empty, lengths)].tobytes()
        first, self._line = self._line, self._line + int(lines[-1])
        if is_empty.all():
            return Block(self._names, pl.DataFrame(schema=self._schema), lines[:0])
        cells = pl.read_csv(
            rows, has_header=False, skip_lines=1, separator=self._separator, schema=self._schema, null_values=""
        )
        return Block(self._names, cells, first + lines[:-1][~is_empty])

    def _row_ends(self, data: bytes, codes: NDArray[np.uint8]) -> tuple[Indices, Indices, Indices] | None:
        """The offsets of unquoted newlines, their line indices, and the offsets of unquoted separators."""
        separator = ord(self._separator)
        ends, separators = np.flatnonzero(codes == _NEWLINE), np.flatnonzero(codes == separator)
        lines = np.arange(len(ends))
        if b"\r" in data and (codes[np.flatnonzero(codes == _RETURN) + 1] != _NEWLINE).any():
            return None
        if b'"' in data:
            is_quote = codes == _QUOTE
            quotes = np.flatnonzero(is_quote)
            if not (
                np.isin(codes[quotes[::2] - 1], (separator, _NEWLINE, _QUOTE)).all()
                and np.isin(codes[quotes[1::2] + 1], (separator, _NEWLINE, _RETURN, _QUOTE)).all()
            ):
                return None
            is_quoted = np.logical_xor.accumulate(is_quote)
            lines, separators = lines[~is_quoted[ends]], separators[~is_quoted[separators]]
            ends = ends[lines]
        # Polars has no equivalent of the `csv` module's `skipinitialspace`.
        if (codes[separators + 1] == _SPACE).any() or (codes[ends[ends < len(codes) - 1] + 1] == _SPACE).any():
            return None
        return ends, lines, separators

    def _with_csv(self, text: str, *, is_last: bool) -> Iterator[Block]:
        lines = LINE.findall(text)
        if max(map(len, lines), default=0) > self._longest:
            at = next(at for at, line in enumerate(lines) if len(line) > self._longest)
            raise _too_long(self._line + at, self._longest)
        first, done, most = self._line, 0, block_rows(len(self._names))
        self._limits.check_lines(first + len(lines))
        rows: list[list[str]] = []
        starts: list[int] = []
        for row, end in self._parsed(lines, is_last):
            if len(row) > 1 or (row and row[0]):
                rows.append(row)
                starts.append(first + done)
            done = end
            if len(rows) == most:
                yield self._rectangular(rows, starts)
                rows, starts = [], []
        self._line, self._pending = first + done, "".join(lines[done:])
        yield self._rectangular(rows, starts)

    def _parsed(self, lines: Sequence[str], is_last: bool) -> Iterator[tuple[list[str], int]]:
        """Yield each row with the number of lines consumed so far. Stop at a row that continues in the next chunk."""
        done, width = 0, len(self._names)
        while done < len(lines):
            # The reader reaches the extra empty line only if a quote is still open at the end of the chunk.
            start, row = done, None
            reader = csv_reader(chain(map(lines.__getitem__, range(start, len(lines))), [""]), self._separator)
            with suppress(csv.Error):
                while len(found := next(reader)) == width:
                    done = start + reader.line_num
                    yield found, done
                row = found
            if done == len(lines):
                return
            end = start + reader.line_num
            escaped = self._parse_escaped(lines[done])
            if escaped is not None and (row is None or len(escaped) == width):
                row, end = escaped, done + 1
            elif row is None and end > len(lines) and not is_last:
                return
            elif row is None and min(end, len(lines)) == done + 1:
                row = self._parse_leniently(lines[done])
            if row is None:
                raise _bad_quote(self._line + done)
            done = min(end, len(lines))
            yield row, done

    def _parse_escaped(self, line: str) -> list[str] | None:
        """R's `write.table` escapes a quote with a backslash, instead of doubling it."""
        if '\\"' in line:
            with suppress(csv.Error):
                row: list[str] = next(csv_reader([line.replace('\\"', '""')], self._separator))
                return row
        return None

    def _parse_leniently(self, line: str) -> list[str] | None:
        """Text after a closing quote, as in `"x" y`, is accepted if the row ends on the same line."""
        rows: list[list[str]] = list(csv_reader([line, "end"], self._separator, strict=False))
        return rows[0] if len(rows) == 2 else None

    def _rectangular(self, rows: list[list[str]], starts: list[int]) -> Block:
        """Pad short rows, and join a long row's surplus cells into its last column. Both are marked as problems."""
        width, problems = len(self._names), {}
        for index, row in enumerate(rows):
            if len(row) != width:
                cure = "Quote any cell that has the separator in it." if len(row) > width else "Add the empty cells."
                others = "the header has" if any(self._names) else "others have"
                problems[index] = f"This row has {len(row)} cell{'s' * (len(row) != 1)}, and {others} {width}. {cure}"
                row += [""] * (width - len(row))
                row[width - 1 :] = [self._separator.join(row[width - 1 :])]
        cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String).replace("", None)
        by_column = cells.gather(np.arange(len(cells)).reshape(-1, width).T.ravel())
        columns = [by_column.slice(position * len(rows), len(rows)) for position in range(width)]
        return Block(self._names, frame_of(columns), np.array(starts, dtype=np.intp), problems)
