"""The steps applied to each block of a batch: parse its fields, validate them by column, and compute results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from schemas.analyses.batch import BatchOptions, ColumnUse, TableOptions
from schemas.analyses.previews import MAX_LISTED
from schemas.data.columns import Categorical, Column, Group, RowFault, RowIndices, record_faults, scalar_fields
from schemas.data.pooled import given_faults
from schemas.data.reported.p_value import WRONG_P
from schemas.data.reported_rows import check_rows
from schemas.wire.cures import for_every_row
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.fields import Number, Whole
from service.analyses.batch.doubts import unconfirmed_doubts
from service.analyses.batch.matching import copied_columns, match_columns
from service.analyses.batch.results import Results, ResultsBuilder, RowEvidence, RowProblem
from service.analyses.batch.rows import HIDDEN_ROW, Rows, with_totals_marked
from service.analyses.weighing import Weighing
from service.dispatch import Question, resolve
from service.doubts.review import reviewed
from service.tables.numbers import unread_fault
from service.tables.table import Block


@dataclass(frozen=True)
class Plan:
    """A batch's options, matched to the columns of its table."""

    options: BatchOptions
    names: Sequence[str]
    positions: Mapping[str, int]
    """Each field's index in `names`."""
    copied: Mapping[int, str]
    """The index of each column that the answer repeats, with its name there."""
    confirmed: frozenset[str]
    """The confirmed doubts about the earlier data."""

    @classmethod
    def of(cls, options: BatchOptions, top: Block) -> Self:
        """Raises for errors in the batch as a whole, before any row is computed. `top` is the first block."""
        positions = match_columns(options, top)
        confirmed = frozenset(reviewed(options).confirm)
        plan = cls(options, top.names, positions, copied_columns(top.names, positions), confirmed)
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

    def column_use(self, keys: Sequence[str]) -> ColumnUse:
        """`keys` are the names by which to call the `copied` columns."""
        names = dict(zip(self.copied, keys, strict=True))
        fields = {field: names[position] for field, position in self.positions.items()}
        others = [name for position, name in names.items() if position not in self.positions.values()]
        return ColumnUse(used=list(fields.values()), passed_through=others, fields=fields)

    def read(self, block: Block) -> Rows:
        fields = scalar_fields(type(self.options.subject))
        numbers, words = {}, {}
        for name, position in self.positions.items():
            if isinstance(fields[name], Number):
                numbers[name] = block.numbers(position, is_count=isinstance(fields[name], Whole))
            else:
                words[name] = block.levels(position)
        hidden = np.flatnonzero(np.isin(block.lines, block.hidden)).tolist() if block.hidden else []
        return Rows(len(block), numbers, words, block.problems, {row: [HIDDEN_ROW] for row in hidden})

    def reviewed(self, parts: Iterable[tuple[Block, Rows]]) -> Iterator[tuple[Block, Rows]]:
        """Add the doubts that depend on other rows. `parts` must be the whole table, in order."""
        return with_totals_marked(parts, set(self.options.subject.additive_fields))

    @np.errstate(all="ignore")
    def results(self, rows: Rows) -> Results:
        confirmed = {each.code for doubts in rows.doubts.values() for each in doubts} & set(self.options.confirm)
        unusable = self._unusable(rows)
        groups, faults = self._validate(rows, unusable)
        questions = [found for group in groups if (found := self._resolve(group, faults, confirmed))]
        problems, asked = defaultdict(list), defaultdict(list)
        for row, own in unusable.items():
            problems[row] = [self._placed(each) if each.path else RowProblem.of([each]) for each in own]
        for row in sorted(unusable)[:MAX_LISTED]:
            asked[row] = [for_every_row(each, self.positions) for each in unusable[row] if each.question]
        for indices, fault in faults:
            problem = self._placed(fault)
            if fault.question:
                cured = for_every_row(fault, self.positions)
                for row in indices[:MAX_LISTED].tolist():
                    asked[row].append(cured)
            for row in indices.tolist():
                problems[row].append(problem)
        results = ResultsBuilder(rows.size, {row: RowProblem.of(each) for row, each in problems.items()})
        for indices, question in questions:
            evidence, data = RowEvidence.of(Weighing(question), question.first_comparison), question.model.data
            results.add(indices, evidence, [f"{data.tag}, ", *data.reading])
        return results.build(confirmed | self.confirmed)._replace(questions=asked)

    def _resolve(
        self, group: Group, faults: list[RowFault], confirmed: set[str]
    ) -> tuple[RowIndices, Question[Any]] | None:
        """The question for the rows that raise no doubt and that the options suit. The others add to `faults`."""
        while len(group.rows):
            try:
                options = self.options.fitted_to(group.summary)
                found = list(unconfirmed_doubts(group.summary, options, len(group.rows), confirmed))
                if not found:
                    return group.rows, resolve(options, group.summary)
            except InvalidRequestError as error:
                found = list(error.faults)
            if self.options.subject.is_converted:
                found = [each._replace(detail=f"Read as `{group.summary.tag}`. {each.detail}") for each in found]
            group = group.only(record_faults(group.rows, found, faults))
        return None

    def _unusable(self, rows: Rows) -> dict[int, list[Fault]]:
        """The faults of the rows that cannot be validated."""
        faults = defaultdict(list)
        for row, why in rows.malformed.items():
            # A statistic that was found in a text has this fault before it has a design.
            faults[row].append(WRONG_P if why == WRONG_P.detail else Fault((), why, code="unreadable"))
        for row, doubts in rows.doubts.items():
            if unconfirmed := [each for each in doubts if each.code not in self.options.confirm]:
                faults[row] += unconfirmed
        for name, (_, wrong) in rows.numbers.items():
            for row, detail in wrong.items():
                faults[row].append(unread_fault((name,), detail))
        return faults

    def _validate(self, rows: Rows, unusable: Iterable[int]) -> tuple[list[Group], list[RowFault]]:
        """The valid rows in groups, and the faults in fields."""
        kind, constants = type(self.options.subject), self.options.set_fields
        columns: dict[str, Column | Categorical] = {name: each.values for name, each in rows.numbers.items()}
        columns |= {name: Categorical(each.codes, each.names) for name, each in rows.words.items()}
        for name, value in constants.items():
            is_number = isinstance(scalar_fields(kind)[name], Number)
            columns[name] = (
                np.full(rows.size, float(value)) if is_number else Categorical(np.zeros(rows.size, int), [value])
            )

        usable = np.ones(rows.size, dtype=bool)
        usable[list(unusable)] = False
        checked, faults = check_rows(kind, columns, usable)
        groups = []
        for group in checked:
            conflicts = list(given_faults(group.summary, self.options.given))
            faults += [RowFault(group.rows, each._replace(path=("given",))) for each in conflicts]
            groups += [] if conflicts else [group]
        return groups, faults

    def _placed(self, fault: Fault) -> RowProblem:
        match fault.path:
            case ("test" | "hypotheses" | "compare", *_):
                place = f"Option `{fault.path[-1]}`: "
            case _ if isinstance(self.options, TableOptions) and self.options.find:
                place = ""  # a text has no columns
            case ("data",) | ():
                place = ""
            case ("data", field, *_) | (field, *_):
                at = self.positions.get(str(field))
                place = f"Field `{field}`: " if at is None else f"Column {quoted(self.names[at])}: "
        return RowProblem(fault.code, place + fault.detail)
