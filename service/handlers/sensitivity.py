"""Prior sensitivity: the marginal likelihoods of one-parameter hypotheses, as a function of a hyperparameter."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Protocol

import numpy as np

from schemas.data.summary import ParameterSummary
from schemas.hypotheses import ParameterTest
from schemas.priors import MixturePrior, Prior
from schemas.wire.faults import Fault, InvalidRequestError, quoted, suggestion
from schemas.wire.fields import range_faults, raw_scale
from service.engines.univariate.likelihood import Likelihood
from service.handlers.model import Sensitivity, Variation
from service.handlers.priors import PriorCandidate
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue, stacked

_BOUNDS = ("lower", "upper")
_LOCATIONS = ("value", "mean", "location", "center", *_BOUNDS)


class _Model(Protocol):
    data: ParameterSummary
    test: ParameterTest

    def scale_of(self, scale: Floats | str | None) -> Floats | None: ...
    def uncut_prior(self, test: ParameterTest) -> Prior: ...
    def hypotheses_of(self, test: ParameterTest) -> Sequence[PriorCandidate]: ...
    def likelihood_under(self, hypothesis: PriorCandidate) -> Likelihood: ...
    def log_marginal(self, hypothesis: PriorCandidate) -> LogValue: ...


def prior_sensitivity(model: _Model, hypotheses: Sequence[PriorCandidate], variation: Variation) -> Sensitivity:
    field = variation.field or "scale"
    path = "/".join(step for step in re.split(r"[./]", field.strip("/")) if step != "prior")
    if variation.is_default and (found := _vary_interval_prior(model, hypotheses, variation.varied, field, path)):
        return found
    known = {name: None for at in variation.varied for name in hypotheses[at].parameters()}
    path = "sd" if path == "scale" and "sd" in known else path
    if path not in known:
        if path == "scale" and (found := _vary_default_scale(model, hypotheses, variation.varied, field)):
            return found
        name = quoted(hypotheses[variation.varied[0]].name)
        detail = f"The prior of {name} has no {quoted(field)} to vary. {suggestion(path, known, list_all=True)}"
        raise InvalidRequestError(Fault(("vary", "field"), detail))
    # In a model-averaged test, the heterogeneity prior varies on both sides, so that only the effect is compared.
    is_shared = variation.is_default and len(variation.varied) > 1 and "/" in path
    among = range(len(hypotheses)) if is_shared else variation.varied
    return _vary_parameter(model, hypotheses, [at for at in among if path in hypotheses[at].parameters()], field, path)


def _curve(
    model: _Model,
    hypotheses: Sequence[PriorCandidate],
    changed_to: Callable[[Floats], Mapping[int, PriorCandidate]],
    *,
    is_vectorised: bool,
) -> Callable[[Floats], LogValue]:
    unchanged = cache(lambda at: model.log_marginal(hypotheses[at]))

    def at_values(values: Floats) -> LogValue:
        changed = changed_to(values)
        return stacked(
            [model.log_marginal(changed[at]) if at in changed else unchanged(at) for at in range(len(hypotheses))]
        )

    def one_by_one(values: Floats) -> LogValue:
        return LogValue(*np.concatenate([at_values(value) for value in values.tolist()], axis=2))

    return at_values if is_vectorised else one_by_one


def _likelihood_modes(model: _Model, hypothesis: PriorCandidate, path: str) -> list[float]:
    if path.startswith("heterogeneity") or path.rpartition("/")[2] not in _LOCATIONS:
        return []
    return [float(mark.location) for mark in model.likelihood_under(hypothesis).landmarks() if mark.width]


def _vary_parameter(
    model: _Model, hypotheses: Sequence[PriorCandidate], varied: Sequence[int], field: str, path: str
) -> Sensitivity:
    first = hypotheses[varied[0]]

    def changed_to(values: Floats) -> dict[int, PriorCandidate]:
        return {at: hypotheses[at].with_parameter(path, values) for at in varied}

    alone = None
    if path.startswith("components") and not path.endswith("weight"):
        parts = {at: hypotheses[at].with_prior(hypotheses[at].prior.part_at(path)[0]) for at in varied}
        rivals = [parts.get(at, each) for at, each in enumerate(hypotheses)]
        alone = _vary_parameter(model, rivals, varied, field, first.prior.part_at(path)[1])
    value = first.parameters()[path]
    return Sensitivity(
        field,
        None if value is None else float(value),
        _curve(
            model, hypotheses, changed_to, is_vectorised=not path.startswith("heterogeneity") and "weight" not in path
        ),
        lambda value: [fault for at in varied for fault in hypotheses[at].parameter_faults(path, value)],
        _likelihood_modes(model, first, path),
        alone,
    )


def _shorthand_curve(
    model: _Model,
    hypotheses: Sequence[PriorCandidate],
    varied: Sequence[int],
    test_at: Callable[[Floats], ParameterTest],
) -> Callable[[Floats], LogValue]:
    def changed_to(values: Floats) -> dict[int, PriorCandidate]:
        by_name = {each.name: each for each in model.hypotheses_of(test_at(values))}
        return {at: by_name[hypotheses[at].name] for at in varied}

    # A prior split into two components has weights that depend on its hyperparameters.
    is_split = any(isinstance(each.prior, MixturePrior) for each in hypotheses)
    return _curve(model, hypotheses, changed_to, is_vectorised=not is_split)


def _vary_interval_prior(
    model: _Model, hypotheses: Sequence[PriorCandidate], varied: Sequence[int], field: str, path: str
) -> Sensitivity | None:
    """With a null interval, H0 and H1 are truncations of one prior, so both vary."""
    if model.test.null_interval is None or path in _BOUNDS:
        return None
    prior, everyone = model.uncut_prior(model.test), range(len(hypotheses))
    path = "sd" if path == "scale" and "sd" in prior.parameters() else path
    value = prior.parameters().get(path)
    if value is None:
        return _vary_default_scale(model, hypotheses, everyone, field) if path == "scale" else None
    whole = hypotheses[varied[0]].with_prior(prior)

    def test_at(values: Floats) -> ParameterTest:
        return model.test.replace(scale=None, prior=prior.with_parameter(path, values))

    curve = _shorthand_curve(model, hypotheses, everyone, test_at)
    return Sensitivity(
        field, float(value), curve, lambda at: whole.parameter_faults(path, at), _likelihood_modes(model, whole, path)
    )


def _vary_default_scale(
    model: _Model, hypotheses: Sequence[PriorCandidate], varied: Sequence[int], field: str
) -> Sensitivity | None:
    """Vary `test.scale`, for a default prior that is derived from it but has no `scale` field."""
    test, scale = model.test, model.scale_of(model.test.scale)
    if scale is None or test.prior is not None or not all(hypotheses[at].has_default_prior for at in varied):
        return None

    def faults_at(value: float) -> list[Fault]:
        return list(model.data.test_faults(ParameterTest(scale=value))) or range_faults(raw_scale(), value)

    return Sensitivity(
        field, float(scale), _shorthand_curve(model, hypotheses, varied, lambda at: test.replace(scale=at)), faults_at
    )
