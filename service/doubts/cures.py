"""The way from a request to the same question with random terms."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from schemas.wire.faults import Cure, quoted
from service.doubts.mixed_model import MixedModel, formula_with
from service.doubts.samples import response_columns
from service.doubts.variance_components import cells_of, is_constant_within
from service.engines.sampled.cox import Cox
from service.frames.formula_tokens import written

_KEPT_BY_A_LINEAR_MODEL = ("table", "wide", "missing", "levels", "level_order", "factors")


class Advice(NamedTuple):
    words: str
    """For a programmer."""
    cures: Sequence[Cure] = ()


def allowing_for(model: MixedModel) -> str:
    names = dict.fromkeys(name for group in model.groups for name in group)
    return f"Allow for {' and '.join(map(quoted, names))}"


def with_groups(data: Any, model: MixedModel) -> Advice:
    """`model` has the random intercepts that the data need."""
    if isinstance(model.family, Cox):
        return _for_survival(data, model)
    formula = formula_with(data, model.with_slopes().random)
    if not data.origin:
        words = f"Use `{formula}`{', without `variances`' if getattr(data, 'variances', None) else ''}."
        return Advice(words, [Cure(allowing_for(model), {"formula": formula, "variances": None})])
    family, success = (" with the `family` `binomial`", ", `success`") if data.additive_fields else ("", "")
    cure = f"Use `{formula}` as a `linear_model`{family}, with only `table`{success}, `missing` and `levels` beside it."
    if not model.fixed:
        cure += " As its `test`, give `intercept`: the value that you test against."
    return Advice(cure, list(_as_linear_model(data, model, formula)))


def _as_linear_model(data: Any, model: MixedModel, formula: str) -> Iterator[Cure]:
    """Its tests are two-sided and have their own priors, and the label says so. None where it would use other rows."""
    echo = data.origin.echo
    if "groups" in echo and len(data.origin.observations.rows) < _given_rows(data):
        return
    changes: dict[str, Any] = dict.fromkeys(echo.keys() - _KEPT_BY_A_LINEAR_MODEL)
    changes |= {"type": "linear_model", "formula": formula}
    if data.additive_fields:
        changes |= {"family": "binomial", "success": echo.get("success")}
    test = None
    if not model.fixed:
        if data.tag != "t_test":  # the value to test against is not among the data
            return
        test = partial(_only_intercept, data.mu or 0)
    label = f"{allowing_for(model)} in a mixed model, with its default two-sided test"
    yield Cure(label, changes, beside_data={"test": test, "hypotheses": None, "compare": None})


def _given_rows(data: Any) -> int:
    return int(data.origin.observations.source.rows - data.origin.echo["dropped"])


def _only_intercept(value: float, _test: Any) -> dict[str, float]:
    return {"intercept": value}


def _for_survival(data: Any, model: MixedModel) -> Advice:
    """Cox's model takes no random terms. Strata serve, unless they would absorb a predictor."""
    formula, variables = data.table.formula, {name for term in model.fixed for name in term.variables}
    groups = list(dict.fromkeys(name for group in model.groups for name in group))
    cells = cells_of(model.frame, groups) * (data.table.family.strata.max() + 1) + data.table.family.strata
    if not any(is_constant_within(model.values(name), cells) for name in variables):
        stratified = f"{data.formula.strip()} + {' + '.join(f'strata({written(name)})' for name in groups)}"
        return Advice(f"Use `{stratified}`.", [Cure(f"{allowing_for(model)} as strata", {"formula": stratified})])
    time, event = map(formula.written, formula.left)
    terms = [":".join(map(formula.written, term.variables)) for term in formula.fixed]
    terms += [f"factor({written(name)})" for name in formula.strata if name not in variables]
    exponential = f"{event} ~ {' + '.join(terms)} + offset(log({time}))"
    mixed = formula_with(data, model.with_slopes().random, exponential)
    words = (
        "`cox` takes no random terms, but an exponential survival model does. It takes the hazard to be constant over "
        f"time. Use `{mixed}` as a `linear_model` with the "
        "`family` `poisson`. It needs times above 0, and events written as 1 and 0, without `success`."
    )
    label = f"{allowing_for(model)}, and take the hazard to be constant"
    cure = Cure(label, {"formula": mixed, "family": "poisson", "success": None})
    columns = response_columns(data.table)
    fits = data.success == "1" and event in columns and np.nanmin(columns.get(time, 0)) > 0
    return Advice(words, [cure] if fits and np.nanmin(columns[event]) >= 0 else [])
