"""Validating a column of reported results, such as `t(38) = 2.1`, and grouping the rows by their data type."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from marshmallow import ValidationError
from numpy.typing import NDArray

from schemas.data.columns import (
    Categorical,
    Column,
    Group,
    RowFault,
    RowIndices,
    check_columns,
    group_by_pattern,
    record_faults,
    split_rows,
)
from schemas.data.reported.reported import ReportedData, kind_of
from schemas.data.reported.text import Result, UnreadableTextError, read_result
from schemas.data.summary import Summary
from schemas.wire.faults import Fault
from schemas.wire.fields import faults_in
from schemas.wire.record import declarations, triggered_faults

_EMPTY = "This is empty. Give a result, such as `t(38) = 2.1`."


def check_rows(
    kind: type[Summary], columns: Mapping[str, Column | Categorical], usable: NDArray[np.bool_]
) -> tuple[list[Group], list[RowFault]]:
    """Like `check_columns`, but also accepts `reported` data."""
    return _ReportedColumn(columns, usable).checked() if kind is ReportedData else check_columns(kind, columns, usable)


class _ReportedColumn:
    def __init__(self, columns: Mapping[str, Column | Categorical], usable: NDArray[np.bool_]) -> None:
        texts = columns.get("text", Categorical(np.full(len(usable), -1), []))
        assert isinstance(texts, Categorical)
        self.codes, self.groups = texts.codes, list[Group]()
        others = {name: column for name, column in columns.items() if name != "text"}
        self.patterns, self.faults = group_by_pattern(ReportedData, others, usable)

        # Each distinct text is parsed once, to a result's shape or an error message. Index -1 is for blank cells.
        field = declarations(ReportedData)["text"].field
        outcomes: dict[tuple[object, ...] | str, list[int]] = defaultdict(list, {_EMPTY: [-1]})
        self.numbers = np.full((len(texts.cells), len(Result._fields) - 1), np.nan)
        for position, cell in enumerate(texts.cells):
            try:
                result = read_result(field.read(cell))
            except ValidationError as error:
                outcomes[faults_in(error)[0].detail].append(position)
            except UnreadableTextError as error:
                outcomes[str(error)].append(position)
            else:
                outcomes[result.shape].append(position)
                self.numbers[position] = result[1:]
        self.outcomes, self.outcome_of = list(outcomes), np.empty(len(texts.cells) + 1, dtype=np.intp)
        for index, positions in enumerate(outcomes.values()):
            self.outcome_of[positions] = index

    @np.errstate(all="ignore")
    def checked(self) -> tuple[list[Group], list[RowFault]]:
        for members, words, sizes in self.patterns:
            for rows in split_rows(members, self.outcome_of[self.codes[members]]):
                outcome = self.outcomes[self.outcome_of[self.codes[rows[0]]]]
                if isinstance(outcome, str):
                    self.faults.append(RowFault(rows, Fault(("text",), outcome)))
                    continue
                self.statistic, self.words, self.sizes = str(outcome[0]), words, sizes
                data, result = self._select(rows)
                is_between = data.total(result) == result.df + result.df2 + 1
                for part in split_rows(rows, np.asarray(is_between, dtype=np.intp)):
                    self._restate(part)
        return self.groups, self.faults

    def _select(self, rows: RowIndices) -> tuple[ReportedData, Result]:
        data = ReportedData.blank(**self.words, **{name: column[rows] for name, column in self.sizes.items()})
        return data, Result(self.statistic, *self.numbers[self.codes[rows]].T)

    def _restate(self, rows: RowIndices) -> None:
        """Convert rows of one shape to the fields of their data type, and validate them as that type."""
        data, result = self._select(rows)
        rows = rows[record_faults(rows, triggered_faults(data.result_faults(result)), self.faults)]
        if not len(rows):
            return
        data, result = self._select(rows)
        kind = kind_of(result)
        columns: dict[str, Column | Categorical] = {
            name: value if isinstance(value, np.ndarray) else Categorical(np.zeros(len(rows), dtype=np.intp), [value])
            for name, value in data.restated(result).items()
        }
        groups, faults = check_columns(kind, columns, np.ones(len(rows), dtype=bool))
        for at, fault in faults:
            record_faults(rows[at], [data.placed(fault, kind)], self.faults)
        for at, summary in groups:
            conflicts = triggered_faults(data.disagreements(self._select(rows[at])[1], summary))
            valid = record_faults(rows[at], conflicts, self.faults)
            if valid.any():
                self.groups.append(Group(rows[at], summary).only(valid))
