"""The `variances` of a linear model: when the field must be stated, and when `unequal` cannot be given."""

from collections.abc import Sequence

import numpy as np

from schemas.data.means.moments import Moments
from schemas.data.means.pooling import TermTest, VarianceEvidence, brown_forsythe
from schemas.data.means.t_design import VARIANCES, Sizes
from schemas.wire.faults import Fault, InvalidRequestError, ask, quoted
from service.engines.frame import Frame, Term
from service.engines.gaussian.cells import MOST_VARIANCES, Cells, Spreads
from service.engines.gaussian.unequal import UnequalVariancesEngine
from service.handlers.regression.space import ModelSpace
from service.numerics.arrays import Flags, Floats

_PATH = ("data", "variances")


def _refusal(detail: str) -> InvalidRequestError:
    return InvalidRequestError(Fault(_PATH, detail))


def _obstacle(cells: Cells) -> str | None:
    """Why this design cannot have a variance for each cell."""
    if len(cells.sizes) == 1:
        return "Unequal variances are for the cells of factors, and the formula has none. Drop `variances`."
    if len(cells.sizes) > MOST_VARIANCES:
        limit = f"Unequal variances take at most {MOST_VARIANCES} cells, and these factors have {len(cells.sizes):,}"
        return f"{limit}. Use fewer factors or levels, or `equal`."
    if cells.sizes.min() < 2:
        cell = quoted(cells.name(int(cells.sizes.argmin())))
        return (
            f"Unequal variances need at least 2 values in each cell, and {cell} has 1. Use fewer factors, or `equal`."
        )
    return None


def _constant_cell(spreads: Spreads, column: int) -> str | None:
    if not (are_constant := spreads.are_constant[:, column]).any():
        return None
    cell = quoted(spreads.cells.name(int(are_constant.argmax())))
    return f"Unequal variances need some residual variation in each cell, and {cell} has none."


def _mislead(spreads: Spreads, frame: Frame, terms: Sequence[Term]) -> Flags:
    cells, residuals = spreads.cells, spreads.residuals
    with np.errstate(divide="ignore", invalid="ignore"):  # a cell may be constant
        raw_p = None if residuals is None else brown_forsythe([residuals[rows] for rows in cells.rows])
        if len(spreads.df) == 2 and not frame.covariates:
            counts = np.ones(frame.rows) if frame.counts is None else frame.counts
            shifted = spreads.outcomes - spreads.outcomes[0]
            first, second = (np.average(shifted[rows], axis=0, weights=counts[rows]) for rows in cells.rows)
            moments = Moments(Sizes(*cells.sizes), first - second, spreads.squares[0], spreads.squares[1], raw_p)
            return np.asarray(moments.variances_matter)
        ratios = spreads.squares / spreads.df[:, None] / (spreads.squares.sum(axis=0) / spreads.df.sum())
        evidence = VarianceEvidence.of(list(spreads.df + 1), list(ratios), raw_p)
    found = np.any(evidence, axis=0) & ~spreads.are_constant.any(axis=0)
    if (at := np.flatnonzero(found)).size:  # the terms' tests cost more, so only these outcomes get them
        tests = (TermTest(*each) for each in spreads.term_tests(terms, at, ratios[:, at]))
        found[at] = VarianceEvidence(*(np.asarray(each)[at] for each in evidence)).misleads(tests)
    return np.asarray(found)


def questions(space: ModelSpace, outcomes: Floats, within: Floats | None = None) -> dict[int, InvalidRequestError]:
    """A request for `variances`, for each column of `outcomes` whose pooled model would mislead."""
    if space.random or _obstacle(cells := Cells.of(space.frame)):
        return {}
    spreads, found = cells.spreads(space.fixed, outcomes, within), {}
    for column in np.flatnonzero(_mislead(spreads, space.frame, space.fixed)).tolist():
        sds = np.sqrt(spreads.squares[:, column] / spreads.df)
        least, most = (f"{sds[at]:.3g} in {quoted(cells.name(at))}" for at in (int(sds.argmin()), int(sds.argmax())))
        cure = "Add `variances`: `unequal` to give each cell its own, or `equal` if you put this down to chance."
        question = f"The sd runs from {least} to {most}, so that a model with one variance would mislead."
        if constant := _constant_cell(spreads, column):
            question += f" {constant} A test of ranks or counts would suit it better."
            cure = "Or set `variances` to `equal`."
        found[column] = InvalidRequestError(ask(_PATH, question, cure, *(VARIANCES[1:] if constant else VARIANCES)))
    return found


def require_equal(space: ModelSpace, outcome: Floats, within: Floats | None = None) -> None:
    """For a request that does not state `variances`."""
    if found := questions(space, outcome[:, None], within):
        raise found[0]


def cells_for_unequal(space: ModelSpace) -> Cells:
    if space.random:
        raise _refusal("Unequal variances are for a formula with no random terms. Drop `variances`, or use `equal`.")
    if obstacle := _obstacle(cells := Cells.of(space.frame)):
        raise _refusal(obstacle)
    return cells


def unequal_engine(space: ModelSpace, outcome: Floats, within: Floats | None = None) -> UnequalVariancesEngine:
    """If the rows are cell means, `within` has their sums of squares."""
    spreads = cells_for_unequal(space).spreads(space.fixed, outcome[:, None], within)
    if constant := _constant_cell(spreads, 0):
        raise _refusal(f"{constant} Use `equal`, or a test of ranks or counts.")
    return UnequalVariancesEngine(spreads, space.fixed)
