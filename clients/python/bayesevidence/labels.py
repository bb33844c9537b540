"""The service matches values by position, and pandas by label. Here the labels are used before they are lost."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from bayesevidence.frames import categorical_columns, is_frame
from bayesevidence.observations import has_frame, levels_to_state, prepared
from bayesevidence.transport import plain

_RECORDS = ("studies", "arms", "cells")


def by_position(value: Any) -> Any:
    """A request, or a part of one, with each summary in it ready for JSON."""
    if isinstance(value, list | tuple) and any(isinstance(each, Mapping) for each in value[:1]):
        return [by_position(each) for each in value]
    if not isinstance(value, Mapping):
        return value
    if not isinstance(value.get("type"), str):
        fields = {name: by_position(each) for name, each in value.items()}
        return _with_matched_proportions(fields)
    summary = dict(value)
    if has_frame(summary):
        table, fields = with_table(summary.pop("table"), summary)
        return fields | {"table": table.to_pydict()}
    if summary["type"] == "meta_analysis" and is_frame(summary.get("studies")):
        summary = _with_studies(summary)
    for name in summary.keys() & _RECORDS:
        summary[name] = _rows(summary[name]) if is_frame(summary[name]) else by_position(summary[name])
    if summary["type"] == "contingency" and _is_labelled(summary.get("table")):
        summary["table"] = summary["table"].to_numpy()
    if summary["type"] == "multinomial" and (labels := _categories(summary)):
        summary.setdefault("labels", [str(label) for label in labels])
        summary["expected"] = _matched(summary.get("expected"), labels, "expected")
    if _has_pairs(summary):
        _check_pairs(summary.get("x"), summary.get("y"))
    return summary


def with_table(frame: Any, fields: Mapping[str, Any]) -> tuple[pa.Table, dict[str, Any]]:
    """A frame and the fields that go with it, with labelled proportions in the order of its categories."""
    table, options = prepared(frame, fields)
    if options.get("type") == "multinomial":
        labels = [label for each in (options["levels"] or {}).values() for label in each]
        options["expected"] = _matched(options.get("expected"), labels, "expected")
        if options.get("hypotheses"):
            options["hypotheses"] = [
                {**each, "proportions": _matched(each["proportions"], labels, "proportions")}
                if "proportions" in each
                else each
                for each in options["hypotheses"]
            ]
    return table, options


def _is_labelled(value: Any) -> bool:
    return hasattr(value, "reindex")


def _has_names(series: Any) -> bool:
    return list(series.index) != list(range(len(series))) or series.index.name is not None


def _categories(summary: Mapping[str, Any]) -> list[Any]:
    counts: Any = summary.get("counts")
    labels = counts.index if _is_labelled(counts) and _has_names(counts) else summary.get("labels")
    return [] if labels is None else list(labels)


def _rows(frame: Any) -> Any:
    if _is_labelled(frame):
        return frame.astype(object).where(frame.notna(), None).to_dict("records")
    return frame.to_dicts()


def with_moderator_levels(frame: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a meta-analysis, with the `levels` of each categorical moderator."""
    moderators = _names(fields.get("moderators"))
    names = {*moderators} & {*categorical_columns(frame)} - {*_names(fields.get("covariates"))}
    levels = {name: each for name in sorted(names) if (each := levels_to_state(frame, name, fields))}
    return {**fields, "moderators": moderators or None, "levels": levels | dict(fields.get("levels") or {}) or None}


def _names(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(plain(value) or ())


def _with_studies(summary: Mapping[str, Any]) -> dict[str, Any]:
    """`cluster` may name a column. A frame from metafor keeps the columns that its effect sizes were computed from."""
    frame = summary["studies"]
    fields, names, rows = with_moderator_levels(frame, summary), set(frame.columns), _rows(frame)
    cluster, moderators = fields.pop("cluster", None), fields["moderators"] or ()
    for name in (*_names(cluster), *moderators):
        if name not in names:
            raise ValueError(f"The studies have no column {name!r}. They have: {', '.join(map(str, frame.columns))}.")
    if cluster:
        for row in rows:
            row["cluster"] = row[cluster] if cluster in moderators else row.pop(cluster)
    if names >= {"yi", "vi"} and not names & {"estimate", "se"}:
        label = "label" if "label" in names else "study"
        rows = [
            {"label": None if row.get(label) is None else str(row[label])}
            | {name: row.get(name) for name in ("yi", "vi", "cluster", *moderators)}
            for row in rows
        ]
    return fields | {"studies": rows}


def _matched(values: Any, labels: list[Any], field: str) -> Any:
    if _is_labelled(values) and _has_names(values):
        values = values.to_dict()
    if not isinstance(values, Mapping):
        return values
    if set(values) != set(labels):
        raise ValueError(
            f"The labels of `{field}` are not those of `counts`, or of a categorical column. "
            "Label them alike, or give a list."
        )
    return [values[label] for label in labels]


def _with_matched_proportions(request: dict[str, Any]) -> dict[str, Any]:
    data = request.get("data")
    if isinstance(data, Mapping) and (labels := _categories(data)):
        for hypothesis in request.get("hypotheses") or ():
            if "proportions" in hypothesis:
                hypothesis["proportions"] = _matched(hypothesis["proportions"], labels, "proportions")
    return request


def _has_pairs(summary: Mapping[str, Any]) -> bool:
    is_paired = summary.get("paired") or summary.get("design") in ("paired", "within")
    return bool(is_paired) or summary["type"] in ("correlation", "kendall", "signed_rank")


def _check_pairs(x: Any, y: Any) -> None:
    """Labels with none in common are rows of a long table, and say nothing about the pairs."""
    if _is_labelled(x) and _is_labelled(y) and not x.index.equals(y.index) and x.index.isin(y.index).any():
        raise ValueError(
            "`x` and `y` could be paired by label or by position, and those differ. "
            "For labels, use `x, y = x.align(y)`. For positions, give `x.to_numpy()` and `y.to_numpy()`."
        )
