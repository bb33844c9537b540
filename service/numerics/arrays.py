"""Array types, and dataclasses whose fields hold one value per row of a batch."""

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64] | Any
"""An array, or a scalar that broadcasts like one."""
Indices: TypeAlias = NDArray[np.intp] | Any
Flags: TypeAlias = NDArray[np.bool_] | Any


def floats(value: Any) -> Floats:
    """An array, or a NumPy scalar: unlike Python's floats, neither raises on overflow."""
    return np.float64(value) if isinstance(value, float | int) else np.asarray(value, dtype=np.float64)


def either(condition: Flags, if_true: Floats, if_false: Floats) -> Floats:
    """`np.where` for values shaped like the condition, without its cost on a scalar."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def all_true(condition: Flags) -> bool:
    """`np.all`, without its cost on a scalar."""
    return bool(condition.all() if isinstance(condition, np.ndarray) else condition)


def take(value: Any, rows: Indices) -> Any:
    """Index an array, or every array within a tuple or `Rows`. Scalars are returned unchanged."""
    if isinstance(value, np.ndarray):
        return value[rows] if value.ndim else value
    if isinstance(value, Batched):
        return value.take(rows)
    if type(value) is tuple:
        return tuple(take(item, rows) for item in value)
    return value


def count_rows(*values: Any) -> int:
    """The length of the first array among these values, or 0 if all are scalars."""
    for value in values:
        if isinstance(value, np.ndarray) and value.ndim:
            return len(value)
        inner = value.values() if isinstance(value, Batched) else value if type(value) is tuple else ()
        if inner and (count := count_rows(*inner)):
            return count
    return 0


def flattened(value: Any, shape: tuple[int, ...]) -> Any:
    """Broadcast every array within a value to `shape`, and flatten it."""
    if isinstance(value, np.ndarray) and value.ndim:
        return np.broadcast_to(value, shape).ravel()
    if type(value) is tuple:
        return tuple(flattened(item, shape) for item in value)
    return type(value)(*(flattened(item, shape) for item in value.values())) if isinstance(value, Batched) else value


def shape_key(value: Any) -> object:
    """A key that is equal for values which differ only in their numbers, and so can be stacked."""
    if isinstance(value, Batched):
        return type(value), *map(shape_key, value.values())
    return float if isinstance(value, float | np.ndarray) else value


def stack_rows(values: Sequence[Any]) -> Any:
    first = values[0]
    if isinstance(first, Batched):
        return type(first)(*map(stack_rows, zip(*(value.values() for value in values), strict=True)))
    return np.array(values) if isinstance(first, float | np.ndarray) else first


class Batched:
    """A dataclass whose numeric fields are scalars, or arrays with one entry per row of a batch."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    __match_args__: ClassVar[tuple[str, ...]]

    def values(self) -> list[Any]:
        return [getattr(self, name) for name in self.__match_args__]

    def take(self, rows: Indices) -> Self:
        return type(self)(*[take(value, rows) for value in self.values()])


def sum_lines(values: Floats) -> Floats:
    """The sum over axis 0, in index order. NumPy would sum a single column pairwise, and so round it differently."""
    return values.sum(axis=0) if values[0].size > 1 else np.add.accumulate(values)[-1]


def unique_rows(lines: Floats) -> tuple[Floats, Indices]:
    """`np.unique(lines, axis=0, return_inverse=True)` in no set order, but far faster since it compares bytes."""
    whole = np.ascontiguousarray(lines).view(f"V{lines.shape[1] * lines.itemsize}")[:, 0]
    _, firsts, positions = np.unique(whole, return_index=True, return_inverse=True)
    return lines[firsts], positions
