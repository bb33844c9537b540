"""The data types, with a folder for each family and a file for each type, and the unions that follow from them."""

from schemas.data.pooled import PooledData
from schemas.data.registry import DATA_TYPES
from schemas.data.summary import Summary
from schemas.wire.record import Union

# Pooled data are made of the registered types, so they cannot be registered among them.
_TYPES: tuple[type[Summary], ...] = (*DATA_TYPES, PooledData)

DATA = Union("Data", "A summary of the data, tagged by its `type`.", _TYPES)
ESTIMABLE_DATA = Union(
    "EstimableData", "Data that have a posterior.", tuple(kind for kind in _TYPES if kind.has_posterior)
)
