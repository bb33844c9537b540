"""What is sent of a frame of observations: the model's columns as they are, and the others as codes."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from bayesevidence import frames
from bayesevidence.transport import as_json, plain

_NAME = re.compile(r"`([^`]*)`|[\w.]+\s*\(|([\w.]+)")
_GROUP = re.compile(r"(`[^`]*`)|\|(?:`[^`]*`|[^)])*")
_LONGEST_LEVELS = 3000


def has_frame(data: Any) -> bool:
    """Whether a request's data are a formula with a frame as its table."""
    return isinstance(data, Mapping) and "formula" in data and frames.is_frame(data.get("table"))


def prepared(frame: Any, options: Mapping[str, Any]) -> tuple[pa.Table, dict[str, Any]]:
    """The table to send, and the options with the `levels` of each categorical predictor.

    Codes say which rows share a value, which is all that the service needs to check that the rows are independent.
    """
    table, formula = frames.as_arrow(frame), options.get("formula") or ""
    wide = options.get("wide") or {}
    kind, right = options.get("type"), formula.partition("~")[2]
    # After a correlation's bar come its controls. After any other come groups or subjects.
    has_controls = kind in ("correlation", "kendall")
    has_ratings = kind == "mann_whitney" or options.get("family") == "ordinal"
    with_effects = _keys(_names(right if has_controls else _GROUP.sub(r"\1", right)))
    outcomes = _listed(options.get("outcomes"))
    with_values = with_effects | _keys(
        [*_names(formula.partition("~")[0]), *outcomes, *_listed(options.get("by")), *wide.get("columns", ())]
    )
    groups, covariates = _keys(_names(formula)) - with_values, _keys(_listed(options.get("covariates")))
    stated = dict(options.get("levels") or {})
    categorical = frames.categorical_columns(frame)
    levels, columns = {}, []
    for name, column in zip(table.column_names, table.columns, strict=True):
        key = _key(name)
        is_outcome = key not in groups and any(fnmatchcase(name, pattern) for pattern in outcomes)
        # Stated levels are ranked in their order, so categories that have none must not state their alphabetical one.
        if kind == "kendall" or (has_ratings and key not in with_effects | groups):
            is_used = key in _keys(_names(formula)) or (is_outcome and formula)
            has_levels = is_used and name in categorical and frames.is_ordered(frame, name)
            if has_ratings and not has_levels and pa.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)  # a dictionary would carry that order too
        else:
            has_levels = key in with_effects - covariates and name in categorical
        if has_levels and key not in _keys(list(stated)):
            levels[name] = levels_to_state(frame, name, options)
        # Codes keep every level of a categorical group, "NA" too, where a list of them all would not fit in a URL.
        is_read = key in with_values or key in _keys(list(stated)) or (key in groups and name not in categorical)
        columns.append(column if is_read or is_outcome else _codes(column))
    levels = {name: each for name, each in levels.items() if each}
    return pa.table(columns, names=table.column_names), {**options, "levels": levels | stated or None}


def levels_to_state(frame: Any, name: str, options: Mapping[str, Any]) -> list[Any]:
    """Nothing for one level, or for more than fit in a URL. Arrow then carries the categories alone."""
    missing = plain(options.get("missing"))
    gaps = missing if isinstance(missing, list) else [missing]
    # Where one column is tallied, a category with no rows is a count of 0.
    categories = frames.levels_of(frame, name, with_unused=options.get("type") in ("binomial", "multinomial"))
    levels = [each for each in categories if each not in gaps and str(each) not in map(str, gaps)]
    return levels if len(levels) > 1 and len(quote(as_json(levels))) <= _LONGEST_LEVELS else []


def _names(formula: str) -> list[str]:
    """Those of columns, and not of functions such as `log`."""
    return [quoted or bare for quoted, bare in _NAME.findall(formula) if quoted or bare]


def _listed(names: Any) -> list[str]:
    """In a query, one string may be a name or several with commas."""
    if isinstance(names, str):
        return [names, *names.split(",")]
    return list(map(str, plain(names) or ()))


def _key(name: str) -> str:
    """The service matches a name to a column whatever its case or spacing."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def _keys(names: list[str]) -> set[str]:
    return set(map(_key, names))


def _codes(column: pa.ChunkedArray) -> pa.Array:
    """From 1, in order of first appearance. A missing value stays missing."""
    codes: dict[Any, int] = {}
    values = column.to_pylist()
    return pa.array(
        [None if each is None or each != each else codes.setdefault(each, len(codes) + 1) for each in values],
        pa.int32(),
    )
