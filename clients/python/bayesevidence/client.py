"""A method for each analysis."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, TypeVar, overload

import pyarrow as pa

from bayesevidence import frames
from bayesevidence.answer import Answer, Record
from bayesevidence.labels import by_position, with_moderator_levels, with_table
from bayesevidence.observations import has_frame
from bayesevidence.transport import Transport, as_json, plain

Fields: TypeAlias = Mapping[str, Any]
Frame = TypeVar("Frame")
"""A pandas or a polars DataFrame."""
_JSON = "application/json"
_RESULTS = {
    *("bayes_factor", "log_bayes_factor", "posterior_probability", "favors", "strength", "numerical_error"),
    *("problem", "problem_code", "read_as"),
}


class Client:
    """Keyword arguments are the request's other fields, such as `test`, `hypotheses` or `confirm`."""

    def __init__(
        self, url: str = "http://127.0.0.1:8000", key: str | None = None, *, timeout: float = 120, retries: int = 5
    ) -> None:
        self._transport = Transport(url, key, timeout, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.http.close()

    def evidence(self, data: Fields, **fields: Any) -> Answer:
        """How strongly do the data favor each hypothesis?"""
        return self._ask("evidence", {"data": data, **fields})

    def posterior(self, data: Fields, **fields: Any) -> Answer:
        """Which values of the parameter gained belief?"""
        return self._ask("posterior", {"data": data, **fields})

    def predictions(self, study: Fields, **fields: Any) -> Answer:
        """What did each hypothesis predict?"""
        return self._ask("predictions", {"study": study, **fields})

    def robustness(self, data: Fields, **fields: Any) -> Answer:
        """Does the conclusion survive another prior?"""
        return self._ask("robustness", {"data": data, **fields})

    def sequential(self, looks: Sequence[Fields], **fields: Any) -> Answer:
        """Can we stop collecting?"""
        return self._ask("sequential", {"looks": looks, **fields})

    def design(self, study: Fields, **fields: Any) -> Answer:
        """How many subjects do we need?"""
        return self._ask("design", {"study": study, **fields})

    def linear_model(
        self,
        frame: Any,
        formula: str,
        *,
        analysis: Literal["evidence", "posterior", "robustness"] = "evidence",
        **fields: Any,
    ) -> Answer:
        """A formula's models of the rows of a frame. A categorical column is a factor, with its levels in order.

        `family` is `binomial`, `poisson`, `negative_binomial`, `ordinal` or `cox`, for an outcome that is not Gaussian.
        """
        return self._ask_with_frame(analysis, frame, {"formula": formula, **fields})

    def meta_analysis(
        self,
        frame: Any,
        *,
        analysis: Literal["evidence", "posterior", "robustness"] = "evidence",
        columns: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> Answer:
        """A frame with a study in each row, read as a file of studies is, so metafor's column names will do.

        `moderators` and `cluster` name columns, and `columns` maps a field to its column.
        """
        mapped = {f"column.{field}": name for field, name in (columns or {}).items()}
        query = _query({"type": "meta_analysis", **with_moderator_levels(frame, fields), **mapped})
        return self._answer(analysis, frames.to_bytes(frames.as_arrow(frame)), frames.ARROW, query)

    @overload
    def batch(self, frame: str, *, type: str, find: Literal[True], **options: Any) -> list[Record]: ...

    @overload
    def batch(self, frame: Any, *, type: str, format: Literal["svg", "png", "vega-lite"], **options: Any) -> bytes: ...

    @overload
    def batch(self, frame: Frame, *, type: str, **options: Any) -> Frame: ...

    def batch(
        self,
        frame: Any,
        *,
        type: str,
        columns: Mapping[str, str | None] | None = None,
        set: Fields | None = None,
        block_rows: int = 50_000,
        **options: Any,
    ) -> Any:
        """The frame with each row's result added. A row that cannot be weighed has a `problem` and its code.

        `columns` maps a field to its column, and `set` gives a field for every row.
        With a `formula` or `outcomes`, the answer is a new frame, with a row for each outcome, term or pair.
        For a correlation matrix, `format` asks for its chart instead.
        With `find`, a text takes the frame's place, and the answer is a list with a row for each statistic in it.
        """
        if options.get("find"):
            if not isinstance(frame, str):
                raise TypeError("With `find`, give the text as a string.")
            query = _query({"type": type, "columns": columns, "set": set, **options})
            response = self._transport.post("batch", frame.encode(), "text/plain; charset=utf-8", query, _JSON)
            return response.json(object_hook=Record)["rows"]
        has_observations = "formula" in options or "outcomes" in options
        if has_observations:
            table, options = with_table(frame, {"type": type, **options})
        else:
            table, set = frames.as_arrow(frame), {"variances": options.pop("variances", None), **(set or {})}
        options |= {f"column.{field}": name or "" for field, name in (columns or {}).items()}
        query = _query({"type": type, **options, **{f"set.{field}": each for field, each in (set or {}).items()}})

        def answered(block: pa.Table) -> pa.Table:
            return frames.from_bytes(self._transport.post("batch", frames.to_bytes(block), frames.ARROW, query).content)

        if "format" in query:
            return self._transport.post("batch", frames.to_bytes(table), frames.ARROW, query).content
        if has_observations:
            return frames.like(frame, answered(table))
        answers = map(answered, frames.blocks(table, block_rows))
        # An answer that is sent again gets new results in the old ones' columns.
        kept = {*table.column_names} - _RESULTS
        added = [each.select([name for name in each.column_names if name not in kept]) for each in answers]
        return frames.beside(frame, pa.concat_tables(added))

    def _ask(self, analysis: str, request: Fields) -> Answer:
        if has_frame(request.get("data")):
            fields = {**request["data"], **by_position({name: request[name] for name in request.keys() - {"data"}})}
            return self._ask_with_frame(analysis, fields.pop("table"), fields)
        return self._answer(analysis, as_json(by_position(request)).encode(), _JSON, {})

    def _ask_with_frame(self, analysis: str, frame: Any, fields: Fields) -> Answer:
        table, options = with_table(frame, fields)
        return self._answer(analysis, frames.to_bytes(table), frames.ARROW, _query(options))

    def _answer(self, analysis: str, body: bytes, media_type: str, query: Mapping[str, str]) -> Answer:
        def ask_again(more: Mapping[str, str]) -> bytes:
            return self._transport.post(analysis, body, media_type, {**query, **more}).content

        return Answer(self._transport.post(analysis, body, media_type, query).json(object_hook=Record), ask_again)


def _query(options: Fields) -> dict[str, str]:
    values = {name: plain(each) for name, each in options.items() if each is not None}
    return {name: each if isinstance(each, str) else as_json(each) for name, each in values.items()}
