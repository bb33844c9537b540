"""What calamine does not report of a sheet, read from its XML: its size, hidden rows and uncalculated formulas.

The XML is searched with patterns, since parsing it in Python would take several times as long as reading the sheet.
"""

import re
from collections.abc import Iterator

import polars as pl

from schemas.wire.codec import TooLargeError
from service.tables.options import Limits

Area = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a range, each as its row and column from 0."""

_PREFIX = r"(?:[\w.-]+:)?"
_ROW = rf"<{_PREFIX}row\b[^>]*"
_CELL = rf"<{_PREFIX}c[\s/>]"
_HIDDEN = r"""(?:hidden\s*=\s*["'](?:1|true)|ht\s*=\s*["']0(?:\.0*)?)["']"""
_FORMULA = rf"<{_PREFIX}f(?:\s[^>]*)?(?:/>|>[^<]*</{_PREFIX}f>)"
_MAX_SPARSE_CELLS = 2**23
_MAX_SPARSENESS = 10


def check_size(sheet: str, shared_strings: str, limits: Limits) -> None:
    """Refuse a sheet that is small as a file and huge in memory.

    Calamine allocates the whole rectangle around the filled cells, and copies a shared string into each of its cells.
    """
    # Formatting alone, which often runs to the sheet's last row or column, allocates nothing.
    filled = pl.Series([sheet]).str.replace_all(r'<c r="[A-Z]+[0-9]+"(?: s="[0-9]+")?(?: t="n")? ?(?:/>|></c>)', "")
    references = _all(filled, r"""\sr\s*=\s*["'][A-Za-z]+[0-9]+""")
    rows, columns = _extent(references)
    cells = filled.str.count_matches(_CELL).item()
    if cells != len(references):  # a cell with no reference follows the one before it
        starts = _all(filled, f"{_ROW}|{_CELL}")
        is_row = starts.str.contains(_ROW)
        rows = max(rows, _largest(_attribute(starts, "r"))) + int(is_row.sum())
        columns += _largest(is_row.cum_sum().rle().struct.field("len"))
    if rows * columns > max(_MAX_SPARSE_CELLS, _MAX_SPARSENESS * cells):
        raise TooLargeError(
            f"The sheet's few cells are spread over {rows:,} rows and {columns:,} columns. "
            "Delete the cells that lie far from the table, or copy the table to a new sheet."
        )
    if limits.size is not None:
        limits.check_size(rows * columns + _shared_size(filled, shared_strings, limits.size // (2 * cells + 1)))


def _extent(references: pl.Series) -> tuple[int, int]:
    """The last row and column that any cell's reference names."""
    letters = references.str.strip_chars_end("0123456789")
    columns = max((_column_number(re.split("[\"']", each)[-1]) for each in letters.unique()), default=0)
    return _largest(references.str.strip_prefix(letters)), columns


def _shared_size(sheet: pl.Series, shared_strings: str, harmless: int) -> int:
    """The length of all the cells' shared strings, or 0 if none is longer than `harmless`."""
    strings = pl.Series([shared_strings]).str.replace_all(rf"<{_PREFIX}si\b", "\0<").str.split("\0").explode()[1:]
    if _largest(strings.str.len_bytes()) <= harmless:
        return 0
    lengths = strings.str.replace_all("<[^>]*>", "").str.len_bytes().cast(pl.Int64)
    uses = _all(sheet, rf"""["']s["'][^>]*>\s*(?:{_FORMULA}\s*)?<{_PREFIX}v\b[^>]*>\s*[0-9]+""")
    indices = uses.str.extract("[0-9]+$", 0).cast(pl.Int64)
    return int(lengths.gather(indices.filter(indices < len(lengths))).sum())


def hidden_rows(sheet: str) -> list[int]:
    """The numbers of the rows that are hidden, filtered out or of no height."""
    xml = pl.Series([sheet])
    if not xml.str.contains(_HIDDEN).item():  # fast, since the pattern begins with literal text
        return []
    tags = _all(xml, _ROW)
    places = pl.int_range(1, len(tags) + 1, eager=True)
    # A row with no number follows the one before it.
    numbers = places + (_attribute(tags, "r").cast(pl.Int64) - places).forward_fill().fill_null(0)
    return numbers.filter(tags.str.contains(rf"\s{_HIDDEN}")).to_list()


def with_uncalculated_as_text(sheet: str, workbook: str) -> tuple[str, list[Area]]:
    """Turn each formula that has no saved result into its own text. Also return the ranges of such array formulas.

    A library that writes formulas cannot calculate them. It saves no result, or saves 0 and marks the workbook to be
    calculated when it is opened. A spreadsheet program removes that mark when it saves.
    """
    xml = pl.Series([sheet])
    if not xml.str.contains("f>", literal=True).item():
        return sheet, []
    placeholder = "0?" if re.search(r"""fullCalcOnLoad\s*=\s*["'](?:1|true)""", workbook) else ""
    # A formula whose result is the empty text has a type, and one with no result is a number by default.
    attributes = r"""(?:\s+(?:(?<reference>r\s*=\s*["']\w+["'])|t\s*=\s*["']n["']|(?:s|cm|vm|ph)\s*=\s*["']\w*["']))*"""
    formula = rf"<{_PREFIX}f(?:\s[^>]*)?(?:/>|>(?<text>[^<]*)</{_PREFIX}f>)"
    result = rf"(?:<{_PREFIX}v\s*/>|<{_PREFIX}v>{placeholder}</{_PREFIX}v>)?"
    cell = rf"<(?<prefix>{_PREFIX})c{attributes}\s*>\s*{formula}\s*{result}\s*</{_PREFIX}c>"
    text = '<${prefix}c ${reference} t="str"><${prefix}v>=${text}</${prefix}v></${prefix}c>'
    found = _all(xml, cell)
    arrays = _attribute(found.filter(_attribute(found, "t") == "array"), "ref").drop_nulls()
    return xml.str.replace_all(cell, text).item(), list(_areas(arrays))


def _areas(ranges: pl.Series) -> Iterator[Area]:
    for each in ranges:
        corners = [(int(row) - 1, _column_number(name) - 1) for name, row in re.findall("([A-Z]+)([0-9]+)", each)]
        yield corners[0], corners[-1]


def _all(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def _attribute(tags: pl.Series, name: str) -> pl.Series:
    return tags.str.extract(rf"""\s{name}\s*=\s*["']([^"']*)""")


def _largest(numbers: pl.Series) -> int:
    return int(numbers.cast(pl.Int64).drop_nulls().to_numpy().max(initial=0))


def _column_number(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError("a cell lies past the last column")
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
