"""The `variances` of a linear model: when the field must be stated, and when `unequal` cannot be given."""

from collections.abc import Sequence

import numpy as np

from schemas.data.means.moments import Moments
from schemas.data.means.t_design import Sizes
from schemas.wire.faults import Fault, InvalidRequestError, quoted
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
    if len(spreads.df) > 2 or frame.covariates:
        return spreads.mislead(terms)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(Moments(Sizes(*spreads.cells.sizes), 0.0, *spreads.squares).variances_matter)


def questions(space: ModelSpace, outcomes: Floats, within: Floats | None = None) -> dict[int, InvalidRequestError]:
    """A request for `variances`, for each column of `outcomes` whose pooled model would mislead."""
    if space.random or _obstacle(cells := Cells.of(space.frame)):
        return {}
    spreads, found = cells.spreads(space.fixed, outcomes, within), {}
    for column in np.flatnonzero(_mislead(spreads, space.frame, space.fixed)).tolist():
        sds = np.sqrt(spreads.squares[:, column] / spreads.df)
        least, most = (f"{sds[at]:.3g} in {quoted(cells.name(at))}" for at in (int(sds.argmin()), int(sds.argmax())))
        cure = "Add `variances`: `unequal` to give each cell its own, or `equal` if you put this down to chance."
        if constant := _constant_cell(spreads, column):
            cure = f"{constant} Use a test of ranks or counts, or set `variances` to `equal`."
        detail = f"The sd runs from {least} to {most}, so that a model with one variance would mislead. {cure}"
        found[column] = InvalidRequestError(Fault(_PATH, detail, code="ambiguous"))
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
