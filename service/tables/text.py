"""Decoding and encoding text, so that the input's bytes survive a round trip."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

import chardet

from schemas.wire.codec import UnreadableError
from schemas.wire.faults import Fault, InvalidRequestError
from service.tables.options import ReadOptions

_WITH_BOM = ("utf-8-sig", "utf-16", "utf-32")
_DEFAULT_ENCODINGS = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "cp1252")

# A stray byte is one that is invalid in the file's encoding. It is held as a private-use character, in the manner of
# Python's `surrogateescape`, whose lone surrogates polars would reject.
_FIRST_STRAY = 0x10FE00
STRAY = f"[{chr(_FIRST_STRAY)}-{chr(_FIRST_STRAY + 255)}]"
_STRAY = re.compile(f"({STRAY})")
_STRAY_LEAD_BYTE = chr(_FIRST_STRAY).encode()[:1]
_KEEP_STRAYS = "bayes_evidence.keep"


def _keep_strays(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError) or error.encoding.startswith(("utf-16", "utf-32")):
        raise error
    return "".join(chr(_FIRST_STRAY + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP_STRAYS, _keep_strays)


def decoded(stream: IO[bytes], reading: ReadOptions) -> tuple[str, Iterator[str]]:
    """The stream's encoding, and its text in chunks. A byte-order mark wins over a stated encoding."""
    chunk_bytes = reading.chunk_bytes
    sample = stream.read(reading.limits.size or 2 * chunk_bytes)
    allowed = (reading.encoding,) if reading.encoding else _DEFAULT_ENCODINGS
    try:
        encoding = chardet.detect(
            sample,
            max_bytes=len(sample) or 1,
            include_encodings=allowed + _WITH_BOM,
            no_match_encoding=allowed[-1],
            empty_input_encoding=allowed[0],
            compat_names=False,
        )["encoding"]
    except ValueError:
        raise InvalidRequestError(Fault(("encoding",), "Give an encoding's name, such as cp1250.")) from None
    if encoding is None:
        raise UnreadableError(
            "This is not a text file. If it is .xlsx, Parquet, Arrow or gzip, say so: by `Content-Type` or "
            "`Content-Encoding`, or for the command by the file's name. Otherwise save the sheet as CSV."
        )
    encoding = "utf-8" if encoding == "ascii" else encoding  # the text after the sample may not be ASCII
    start = (sample[at : at + chunk_bytes] for at in range(0, len(sample), chunk_bytes))
    return encoding, _text(chain(start, iter(lambda: stream.read(chunk_bytes), b"")), encoding)


def _text(chunks: Iterator[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding, _KEEP_STRAYS)
    except UnicodeError:
        raise UnreadableError("The text is cut short or mixes encodings. Save it as UTF-8.") from None


class Encoder:
    """Transcodes UTF-8 to the input's encoding, and restores stray bytes. Unencodable characters become `?`."""

    def __init__(self, encoding: str) -> None:
        self._is_utf8 = encoding == "utf-8"
        self._encoder = codecs.getincrementalencoder(encoding)("replace")

    def encode(self, utf8: bytes) -> bytes:
        if _STRAY_LEAD_BYTE not in utf8:
            return utf8 if self._is_utf8 else self._encoder.encode(utf8.decode())
        return b"".join(
            bytes([ord(part) - _FIRST_STRAY]) if index % 2 else self._encoder.encode(part)
            for index, part in enumerate(_STRAY.split(utf8.decode()))
        )
