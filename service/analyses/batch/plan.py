"""The steps applied to each block of a batch: parse its fields, validate them by column, and compute results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from schemas.analyses.batch import BatchOptions, ColumnUse
from schemas.data.columns import Categorical, Column, Group, RowFault, scalar_fields
from schemas.data.pooled import given_faults
from schemas.data.reported_rows import check_rows
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.fields import Number, Whole
from service.analyses.batch.matching import match_columns
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem
from service.analyses.batch.totals import NOT_A_STUDY, line_of_totals
from service.analyses.weighing import Weighing
from service.dispatch import Question, resolve
from service.tables.columns import Levels
from service.tables.table import Block, Numbers


class FieldColumns(NamedTuple):
    """The parsed columns of a block that hold data fields, and the error for each row that cannot be used."""

    size: int
    numbers: Mapping[str, Numbers]
    words: Mapping[str, Levels]
    problems: Mapping[int, RowProblem]


@dataclass(frozen=True)
class Plan:
    """A batch's options, matched to the columns of its table."""

    options: BatchOptions
    names: Sequence[str]
    positions: Mapping[str, int]
    """Each field's index in `names`."""
    line_of_totals: int | None = None

    @classmethod
    def of(cls, options: BatchOptions, top: Block) -> Self:
        """Raises for errors in the batch as a whole, before any row is computed. `top` is the first block."""
        positions = match_columns(options, top)
        plan = cls(options, top.names, positions, line_of_totals(type(options.subject), positions, top))
        plan.common_question()
        return plan

    @np.errstate(all="ignore")
    def common_question(self) -> Question[Any]:
        """The hypotheses and the comparison that all rows share, which depend only on which fields are present."""
        kind = type(self.options.subject)
        fields, present = scalar_fields(kind), (*self.positions, *self.options.set_fields)
        blank = kind.blank(**{name: np.empty(0) for name in present if isinstance(fields[name], Number)})
        if faults := list(given_faults(blank, self.options.given)):
            raise InvalidRequestError(*faults)
        return resolve(self.options.fitted_to(blank), blank)

    @property
    def column_use(self) -> ColumnUse:
        fields = {field: self.names[position] for field, position in self.positions.items()}
        others = [name for position, name in enumerate(self.names) if position not in self.positions.values()]
        return ColumnUse(used=list(fields.values()), passed_through=others, fields=fields)

    def read(self, block: Block) -> FieldColumns:
        fields = scalar_fields(type(self.options.subject))
        numbers, words = {}, {}
        for name, position in self.positions.items():
            if isinstance(fields[name], Number):
                numbers[name] = block.numbers(position, is_count=isinstance(fields[name], Whole))
            else:
                words[name] = block.levels(position)
        totals = np.flatnonzero(block.lines == self.line_of_totals).tolist() if self.line_of_totals else []
        problems = dict.fromkeys(totals, RowProblem("total_row", NOT_A_STUDY))
        problems |= {row: RowProblem("unreadable", detail) for row, detail in block.problems.items()}
        return FieldColumns(len(block), numbers, words, problems)

    @np.errstate(all="ignore")
    def results(self, rows: FieldColumns) -> Results:
        groups, problems = self._validate(rows)
        results = ResultsBuilder(rows.size, problems)
        for indices, summary in groups:
            try:
                question = resolve(self.options.fitted_to(summary), summary)
            except InvalidRequestError as error:
                # Options may suit only some rows, if those differ in type or lack a sign. Otherwise they are wrong.
                if summary.has_sign and not self.options.subject.is_converted:
                    raise
                why = " ".join(f"Option `{each.path[-1]}`: {each.detail}" for each in error.faults)
                results.fail(indices, RowProblem(error.faults[0].code, f"Read as `{summary.tag}`. {why}"))
            else:
                evidence = RowEvidence.of(Weighing(question), question.first_comparison)
                results.add(indices, evidence, [f"{summary.tag}, ", *summary.reading])
        return results.build()

    def _validate(self, rows: FieldColumns) -> tuple[list[Group], dict[int, RowProblem]]:
        """The valid rows in groups, and the problem of each invalid row."""
        kind, constants = type(self.options.subject), self.options.set_fields
        columns: dict[str, Column | Categorical] = {name: each.values for name, each in rows.numbers.items()}
        columns |= {name: Categorical(each.codes, each.names) for name, each in rows.words.items()}
        for name, value in constants.items():
            is_number = isinstance(scalar_fields(kind)[name], Number)
            columns[name] = (
                np.full(rows.size, float(value)) if is_number else Categorical(np.zeros(rows.size, int), [value])
            )

        problems = defaultdict(list, {row: [problem] for row, problem in rows.problems.items()})
        for name, (_, wrong) in rows.numbers.items():
            for row, detail in wrong.items():
                problems[row].append(self._placed(Fault((name,), detail, code="unreadable")))
        usable = np.ones(rows.size, dtype=bool)
        usable[list(problems)] = False
        checked, faults = check_rows(kind, columns, usable)
        groups = []
        for group in checked:
            conflicts = list(given_faults(group.summary, self.options.given))
            faults += [RowFault(group.rows, each._replace(path=("given",))) for each in conflicts]
            groups += [] if conflicts else [group]
        for indices, fault in faults:
            problem = self._placed(fault)
            for row in indices.tolist():
                problems[row].append(problem)
        return groups, {row: RowProblem.of(each) if each[1:] else each[0] for row, each in problems.items()}

    def _placed(self, fault: Fault) -> RowProblem:
        field = str(fault.path[0])
        place = f"Column {quoted(self.names[self.positions[field]])}" if field in self.positions else f"Field `{field}`"
        return RowProblem(fault.code, f"{place}: {fault.detail}")
