"""The registry of data types: every tagged `Summary` in a family's folder, such as `means/` or `counts/`."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from schemas.data.summary import Summary
from schemas.wire.record import Union


def _declared_types() -> Iterator[type[Summary]]:
    for path in Path(__file__).parent.glob("*/__init__.py"):
        for found in pkgutil.iter_modules([str(path.parent)], f"{__package__}.{path.parent.name}."):
            for kind in vars(import_module(found.name)).values():
                if isinstance(kind, type) and issubclass(kind, Summary) and kind.tag and kind.__module__ == found.name:
                    yield kind


DATA_TYPES = tuple(sorted(_declared_types(), key=lambda kind: kind.listing.sort_key))
SINGLE_STUDIES = Union(
    "SingleStudy",
    "The summary of one study with one parameter.",
    tuple(kind for kind in DATA_TYPES if kind.is_single_study),
)
