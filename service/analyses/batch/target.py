"""Where the command writes."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def atomic_output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete. None is standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    # Replacing a file needs only the right to write in its folder, so the file's own protection is checked here.
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "This file is read-only", str(path))
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        if error.filename != str(draft):
            raise
        raise OSError(
            error.errno, f"Cannot write {path.name} in this folder ({error.strerror})", str(path.parent)
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
