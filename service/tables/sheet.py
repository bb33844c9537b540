"""Opening one sheet of an .xlsx workbook with calamine, within the limits on size."""

import io
import posixpath
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook

from schemas.wire.codec import TooLargeError, UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from service.tables.columns import Indices
from service.tables.options import Limits
from service.tables.sheet_xml import Area, check_size, hidden_rows, with_uncalculated_as_text


class Sheet(NamedTuple):
    name: str
    all_names: Sequence[str]
    visible_names: Sequence[str]
    cells: NDArray[np.object_]
    """The rectangle from cell A1, with None for an empty cell."""
    filled: Indices
    """How many cells of each row hold a value of their own."""
    merged: Sequence[Area]
    uncalculated: Sequence[Area]
    """The ranges of array formulas with no saved result. Only the first cell of each holds its formula's text."""
    hidden: Sequence[int]


class _Entry(NamedTuple):
    name: str
    path: str
    is_visible: bool


def open_sheet(stream: IO[bytes], name: str | None, limits: Limits) -> Sheet:
    """The named sheet, or else the first visible one."""
    with _as_unreadable(), zipfile.ZipFile(stream) as archive:
        # `zipfile` never decompresses more than a member's declared size.
        limits.check_size(sum(member.file_size for member in archive.infolist()))
        paths = {path.replace("\\", "/").lower(): path for path in archive.namelist()}

        def read(path: str) -> bytes:
            return archive.read(paths[path])

        book = next(path for kind, path in _relationships(read("_rels/.rels"), "").values() if kind == "officeDocument")
        folder, file = posixpath.split(book)
        links = posixpath.join(folder, "_rels", f"{file}.rels")
        related = _relationships(read(links), folder)
        parts = {path: read(path) for path in ("_rels/.rels", book, links)}
        entries = list(_worksheets(parts[book], related))
        entry = _chosen(entries, name)
        by_kind = {kind: path for kind, path in related.values() if path in paths}
        styles, strings = (
            by_kind.get("styles"),
            by_kind.get("sharedStrings", posixpath.join(folder, "sharedstrings.xml")),
        )
        parts |= {path: read(path) for path in (styles, strings) if path and path in paths}

        xml, uncalculated = with_uncalculated_as_text(_text(read(entry.path)), _text(parts[book]))
        check_size(xml, _text(parts.get(strings, b"")), limits)
        parts[entry.path] = xml.encode()
        # Calamine is given only the parts that were checked.
        with zipfile.ZipFile(checked := io.BytesIO(), "w") as copy:
            for path, content in parts.items():
                copy.writestr(paths[path], content)
        checked.seek(0)
        sheet = CalamineWorkbook.from_filelike(checked).get_sheet_by_name(entry.name, load_merged_cells=True)
        # Row by row, since keeping a list for each would set off the garbage collector again and again.
        values = np.fromiter(chain.from_iterable(sheet.iter_rows(preserve_errors=True, empty_as_none=True)), object)
        limits.check_columns(sheet.end[1] + 1 if sheet.end else 0)
        cells = np.full((sheet.end[0] + 1, sheet.end[1] + 1) if sheet.end else (0, 0), None)
        if sheet.start:
            top, left = sheet.start
            cells[top:, left:] = values.reshape(-1, sheet.width)[-sheet.height :]
        filled = np.count_nonzero(np.not_equal(cells, np.array(None)) & (cells != ""), axis=1)
        names, visible = [each.name for each in entries], [each.name for each in entries if each.is_visible]
        return Sheet(
            entry.name, names, visible, cells, filled, sheet.merged_cell_ranges, uncalculated, hidden_rows(xml)
        )


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except (InvalidRequestError, TooLargeError, UnreadableError, MemoryError):
        raise
    except BaseException as error:
        # A damaged file can raise anything. Rust's PanicException is no `Exception`, and cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(
            f"This is not an .xlsx workbook, or it is damaged or has a password ({quoted(str(error))}). "
            "Save it again as .xlsx, or as CSV."
        ) from None


def _text(part: bytes) -> str:
    return part.decode("utf-8-sig")


def _relationships(part: bytes, folder: str) -> dict[str, tuple[str, str]]:
    """The kind and the lower-case path of each related part, by its id."""
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/").lower(),
        )
        for link in ElementTree.fromstring(part)
    }


def _worksheets(workbook: bytes, related: dict[str, tuple[str, str]]) -> Iterator[_Entry]:
    # Strict and ordinary workbooks differ in their namespaces, so any is accepted.
    for sheet in ElementTree.fromstring(workbook).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        kind, path = related.get(link, ("", ""))
        if kind == "worksheet":
            yield _Entry(sheet.attrib["name"], path, sheet.get("state", "visible") == "visible")


def _chosen(entries: Sequence[_Entry], name: str | None) -> _Entry:
    if name is None:
        return next((each for each in entries if each.is_visible), entries[0])
    for each in entries:
        if each.name.casefold() == name.casefold():
            return each
    cure = suggestion(name, [each.name for each in entries], list_all=True)
    raise InvalidRequestError(Fault(("sheet",), f"There is no sheet {quoted(name)}. {cure}"))
