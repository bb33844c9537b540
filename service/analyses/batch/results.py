"""The result columns that every kind of batch adds to its rows."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Self

import numpy as np

from schemas.analyses.batch import RESULT_COLUMNS
from schemas.analyses.evidence import STRENGTHS
from schemas.wire.codec import TooLargeError
from schemas.wire.faults import Fault
from service.analyses.weighing import Weighing, strength
from service.dispatch import Comparison
from service.engines.verdict import Verdict
from service.numerics.arrays import Flags, Floats, Indices
from service.tables.columns import Added, Levels, Phrases
from service.tables.options import Limits


def check_answer_size(rows: int, limits: Limits) -> None:
    if limits.rows is not None and rows > limits.rows:
        detail = f"The answer would have {rows:,} rows, and the limit is {limits.rows:,}. Ask for fewer outcomes."
        raise TooLargeError(f"{detail} {limits.cure}")


class RowProblem(NamedTuple):
    """Why a row has no result."""

    code: str
    detail: str

    @classmethod
    def of(cls, faults: Sequence["Fault | RowProblem"]) -> Self:
        """Every fault's text, under the first one's code."""
        return cls(faults[0].code, " ".join([fault.detail for fault in faults]))


class Results(NamedTuple):
    """The columns of `RESULT_COLUMNS`, in which missing numbers are NaN."""

    bayes_factor: Floats
    log_bayes_factor: Floats
    posterior_probability: Floats
    favors: Levels
    strength: Levels
    numerical_error: Floats
    problem: Levels
    read_as: Phrases
    problem_code: Levels
    confirmed: frozenset[str]
    """The doubts that arose in some row, and that `confirm` listed."""
    questions: Mapping[int, Sequence[Fault]] = {}
    """By row, its faults that have a question."""

    @property
    def columns(self) -> dict[str, Added]:
        return {name: getattr(self, name) for name in RESULT_COLUMNS}

    @property
    def failed(self) -> int:
        return int(np.count_nonzero(self.problem.codes >= 0))


class RowEvidence(NamedTuple):
    """One comparison, evaluated for a group of rows."""

    sides: Sequence[str]
    verdict: Verdict
    probability: Floats
    failures: Mapping[RowProblem, Flags]
    """A mask of the failed rows for each problem. If a row has several, the last is reported."""

    @classmethod
    def of(cls, weighing: Weighing, comparison: Comparison) -> Self:
        verdict, unsound = weighing.row_verdicts(comparison)
        failures = {RowProblem("not_computable", detail): rows for detail, rows in unsound.items()}
        return cls([side.name for side in comparison], verdict, weighing.probability(comparison.numerator), failures)


class ResultsBuilder:
    """Collects the results of groups of rows, in any order."""

    def __init__(self, size: int, problems: Mapping[int, RowProblem]) -> None:
        self._size, self._problems = size, dict(problems)
        self._log_factor, self._probability, self._error = np.full((3, size), np.nan)
        self._favors, self._strength = np.full((2, size), -1)
        self._sides: list[str] = []
        self._read_as: list[tuple[Indices, Sequence[str | float | Floats]]] = []

    def fail(self, rows: Indices, problem: RowProblem) -> None:
        self._problems |= dict.fromkeys(rows.tolist(), problem)

    def add(self, rows: Indices, evidence: RowEvidence, read_as: Sequence[str | float | Floats]) -> None:
        sides, verdict, probability, failures = evidence
        good = np.ones(len(rows), dtype=bool)
        for problem, failed in failures.items():
            self.fail(rows[failed], problem)
            good &= ~failed
        if not len(rows := rows[good]):
            return
        self._log_factor[rows], self._error[rows] = verdict.log_bayes_factor[good], verdict.error[good]
        self._probability[rows], self._strength[rows] = probability[good], strength(verdict)[good]
        # `direction` is 0 for a tie, 1 for the numerator and -1 for the denominator.
        self._favors[rows] = np.array([-1, len(self._sides), len(self._sides) + 1])[verdict.direction[good]]
        self._sides += sides
        self._read_as.append((rows, [each[good] if isinstance(each, np.ndarray) else each for each in read_as]))

    def build(self, confirmed: Set[str]) -> Results:
        problem_at = np.full(self._size, -1)
        problem_at[list(self._problems)] = np.arange(len(self._problems))
        return Results(
            np.exp(self._log_factor),
            self._log_factor,
            self._probability,
            Levels(self._sides, self._favors),
            Levels(STRENGTHS, np.where(np.isnan(self._log_factor), -1, self._strength)),
            self._error,
            Levels([each.detail for each in self._problems.values()], problem_at),
            Phrases(self._size, self._read_as),
            Levels([each.code for each in self._problems.values()], problem_at),
            frozenset(confirmed),
        )
