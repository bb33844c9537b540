"""What is done to every block of rows: read its fields, check them by column, and weigh."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from schemas.analyses.batch import BatchOptions, ColumnUse
from schemas.analyses.evidence import STRENGTHS
from schemas.data.columns import Coded, Column, Group, RowFault, plain_fields
from schemas.data.pooled import given_faults
from schemas.data.reported_rows import check_rows
from schemas.wire.faults import InvalidRequestError, quoted
from schemas.wire.fields import Number, Whole
from service.analyses.batch.matching import match_columns
from service.analyses.batch.totals import NOT_A_STUDY, line_of_totals
from service.analyses.weighing import Weighing, strength
from service.dispatch import Question, resolve
from service.numerics.arrays import Floats
from service.tables.columns import Levels, Phrases
from service.tables.table import Block, Numbers


class Rows(NamedTuple):
    """A block's fields, without its other columns."""

    size: int
    numbers: Mapping[str, Numbers]
    words: Mapping[str, Levels]
    unreadable: Mapping[int, str]


class Results(NamedTuple):
    """The result columns of a block, as in `RESULT_COLUMNS`. A number that is missing is not finite."""

    bayes_factor: Floats
    log_bayes_factor: Floats
    posterior_probability: Floats
    favors: Levels
    strength: Levels
    numerical_error: Floats
    problem: Levels
    read_as: Phrases

    @property
    def failed(self) -> int:
        return int(np.count_nonzero(self.problem.codes >= 0))


@dataclass(frozen=True)
class Plan:
    options: BatchOptions
    names: Sequence[str]
    positions: Mapping[str, int]
    """Where each field is among the `names` of the columns."""
    line_of_totals: int | None = None

    @classmethod
    def of(cls, options: BatchOptions, top: Block) -> Self:
        """Whatever is wrong with the batch as a whole is refused here, before any row is answered."""
        positions = match_columns(options, top)
        plan = cls(options, top.names, positions, line_of_totals(type(options.subject), positions, top))
        plan.common_question()
        return plan

    @np.errstate(all="ignore")
    def common_question(self) -> Question[Any]:
        """What all rows share: the hypotheses' names and the comparison. Its data are blank."""
        kind = type(self.options.subject)
        fields, present = plain_fields(kind), (*self.positions, *self.options.set_fields)
        blank = kind.blank(**{name: np.nan for name in present if isinstance(fields[name], Number)})
        if faults := list(given_faults(blank, self.options.given)):
            raise InvalidRequestError(*faults)
        return resolve(self.options.fitted_to(blank), blank)

    @property
    def column_use(self) -> ColumnUse:
        fields = {field: self.names[position] for field, position in self.positions.items()}
        others = [name for position, name in enumerate(self.names) if position not in self.positions.values()]
        return ColumnUse(used=list(fields.values()), passed_through=others, fields=fields)

    def read(self, block: Block) -> Rows:
        fields = plain_fields(type(self.options.subject))
        numbers, words = {}, {}
        for name, position in self.positions.items():
            if isinstance(fields[name], Number):
                numbers[name] = block.numbers(position, is_count=isinstance(fields[name], Whole))
            else:
                words[name] = block.levels(position)
        totals = np.flatnonzero(block.lines == self.line_of_totals).tolist() if self.line_of_totals else []
        return Rows(len(block), numbers, words, {**dict.fromkeys(totals, NOT_A_STUDY), **block.problems})

    @np.errstate(all="ignore")
    def results(self, rows: Rows) -> Results:
        groups, problems = self._checked(rows)
        log_factor, probability, error = np.full((3, rows.size), np.nan)
        favored, strengths = np.full((2, rows.size), -1)
        sides: list[str] = []
        readings = []
        for at, summary in groups:
            try:
                question = resolve(self.options.fitted_to(summary), summary)
            except InvalidRequestError as unfit:
                if summary.has_sign and not self.options.subject.is_stand_in:
                    raise
                why = " ".join(f"Option `{each.path[-1]}`: {each.detail}" for each in unfit.faults)
                problems |= dict.fromkeys(at.tolist(), f"Read as `{summary.tag}`. {why}")
                continue
            weighing, comparison = Weighing(question), question.first_comparison
            verdict, failures = weighing.row_verdicts(comparison)
            good = np.ones(len(at), dtype=bool)
            for why, failed in failures.items():
                problems |= dict.fromkeys(at[failed].tolist(), why)
                good &= ~failed
            at = at[good]
            log_factor[at], error[at] = verdict.log_bayes_factor[good], verdict.error[good]
            probability[at], strengths[at] = weighing.probability(comparison.numerator)[good], strength(verdict)[good]
            favored[at] = np.array([-1, len(sides), len(sides) + 1])[verdict.direction[good]]
            sides += [side.name for side in comparison]
            pieces = [piece[good] if np.ndim(piece) else piece for piece in summary.reading]
            readings += [(at, [f"{summary.tag}, ", *pieces])] if len(at) else []
        wrong = np.full(rows.size, -1)
        wrong[list(problems)] = np.arange(len(problems))
        return Results(
            np.exp(log_factor),
            log_factor,
            probability,
            Levels(sides, favored),
            Levels(STRENGTHS, np.where(np.isnan(log_factor), -1, strengths)),
            error,
            Levels(list(problems.values()), wrong),
            Phrases(rows.size, readings),
        )

    def _checked(self, rows: Rows) -> tuple[list[Group], dict[int, str]]:
        """The valid rows in groups, and what is wrong with each of the others."""
        kind, constants = type(self.options.subject), self.options.set_fields
        columns: dict[str, Column | Coded] = {name: each.values for name, each in rows.numbers.items()}
        columns |= {name: Coded(each.codes, each.names) for name, each in rows.words.items()}
        for name, value in constants.items():
            is_number = isinstance(plain_fields(kind)[name], Number)
            columns[name] = np.full(rows.size, float(value)) if is_number else Coded(np.zeros(rows.size, int), [value])

        problems = dict(rows.unreadable)

        def note(row: int, message: str) -> None:
            problems[row] = f"{problems[row]} {message}" if row in problems else message

        for name, (_, wrong) in rows.numbers.items():
            place = self._place(name)
            for row, detail in wrong.items():
                note(row, f"{place}: {detail}")
        usable = np.ones(rows.size, dtype=bool)
        usable[list(problems)] = False
        checked, faults = check_rows(kind, columns, usable)
        groups = []
        for group in checked:
            unfit = [
                RowFault(group.rows, "given", each.detail) for each in given_faults(group.summary, self.options.given)
            ]
            faults += unfit
            groups += [] if unfit else [group]
        for at_fault, name, detail in faults:
            message = f"{self._place(name)}: {detail}"
            for row in at_fault.tolist():
                note(row, message)
        return groups, problems

    def _place(self, field: str) -> str:
        return f"Column {quoted(self.names[self.positions[field]])}" if field in self.positions else f"Field `{field}`"
