"""The base class for one-parameter data types. A subclass supplies a likelihood and a default prior."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from schemas.data.summary import ParameterSummary, Summary
from schemas.hypotheses import ParameterTest, PriorHypothesis
from schemas.parameter import Parameter
from schemas.priors import ContinuousPrior, Prior
from schemas.wire.cures import choices
from schemas.wire.faults import Fault, InvalidRequestError, ask, quoted
from service.engines.univariate.joint import JointLikelihood, RuledOutError, WithEarlier, log_marginal_given
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.sampling.base import Sampling
from service.handlers.model import Model, Sensitivity, Variation, refuse
from service.handlers.phrases import Wording, claim_of, wording_of
from service.handlers.priors import PriorCandidate
from service.handlers.sensitivity import prior_sensitivity
from service.handlers.shorthand import in_logs, null_and_alternative, null_value_of, require_fit
from service.numerics.log_value import LogValue, stacked

P = TypeVar("P", bound=ParameterSummary)


class ParameterModel(Model[PriorCandidate], Generic[P]):
    """Its data are one study of the type `P`, or several pooled."""

    data: ParameterSummary
    test: ParameterTest

    def __init__(self, data: ParameterSummary, test: ParameterTest, given: Summary | None = None) -> None:
        super().__init__(data, test, given)
        self.settle_units()

    @abstractmethod
    def likelihood_of(self, study: P) -> Likelihood: ...

    @abstractmethod
    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        """H1's prior before truncation. A type with no default raises an error that says what to add."""

    def sampling(self, study: Any) -> Sampling:
        """The sampling distribution of a planned study's statistic. Only a type that has a `Study` needs it."""
        raise NotImplementedError

    @cached_property
    def parameter(self) -> Parameter:
        return self.data.parameter

    @property
    def studies(self) -> Sequence[P]:
        """The studies in `data`, followed by those in `given`."""
        return cast(Sequence[P], [*self.data.parts, *(self.given.parts if self.given else ())])

    def settle_units(self) -> None:
        """Convert the null value and interval to the parameter's scale, or refuse if their units are ambiguous."""
        test, parameter = self.test, self.parameter
        if test.units is None:
            if parameter.is_log_ratio and self.null_could_be_a_ratio():
                field = "null_value" if test.null_value else "null_interval"
                question = f"The {field.replace('_', ' ')} could hold ratios or their logs."
                advice = f"For `{field}`, add `units`: `raw` for ratios, or `log`."
                readings = (("raw", "Ratios", 1.0), ("log", "Logs of ratios", 0.0))
                cures = choices("units", {units: label for units, label, null in readings if _holds_null(test, null)})
                raise InvalidRequestError(ask(("test", "units"), question, advice, *cures))
        elif parameter.is_log_ratio and test.units != "sd":
            self.test = in_logs(test) if test.units == "raw" else test
        elif parameter.is_log_ratio:
            refuse("units", "For a ratio, give `raw` or `log`.")
        elif not (parameter.raw_units and test.units == "raw"):
            refuse(
                "units", f"The null is a value of the {parameter.name}, in no other units. Give it so, without `units`."
            )

    def null_could_be_a_ratio(self) -> bool:
        """A null value of 1 more likely means a ratio of 1 than a log ratio of 1."""
        return self.test.null_value == 1

    def default_hypotheses(self) -> Sequence[PriorCandidate]:
        return self.hypotheses_of(self.test, is_checked=True)

    def hypotheses_of(self, test: ParameterTest, *, is_checked: bool = False) -> Sequence[PriorCandidate]:
        """Expand the `test` shorthand into H0 and H1. Unless `is_checked`, the prior's parameters may be arrays."""
        parameter = self.parameter
        priors = null_and_alternative(test, self.uncut_prior(test), null_value_of(test, parameter), parameter)
        if is_checked and (test.prior or test.null_value is not None or test.null_interval):
            require_fit(test, priors, parameter)
        return [
            PriorCandidate(
                name, weight, prior.completed_for(parameter), parameter, not test.prior and prior.tag != "point"
            )
            for name, weight, prior in zip(("H0", "H1"), (1.0, test.prior_odds or 1.0), priors, strict=True)
        ]

    @cached_property
    def phrases(self) -> Sequence[str]:
        return self.claims(self.hypotheses_of(self.test), wording_of(self.data))

    def claims(self, hypotheses: Sequence[PriorCandidate], wording: Wording) -> list[str]:
        return [claim_of(each.prior, hypotheses[0].prior, self.parameter, wording) for each in hypotheses]

    def uncut_prior(self, test: ParameterTest) -> Prior:
        return test.prior or self.default_prior(test, null_value_of(test, self.parameter))

    def candidate(self, hypothesis: PriorHypothesis) -> PriorCandidate:
        prior = hypothesis.prior.completed_for(self.parameter)
        return PriorCandidate(hypothesis.name, hypothesis.prior_weight, prior, self.parameter)

    def _joint(self, likelihoods: Sequence[Likelihood]) -> Likelihood:
        return likelihoods[0] if len(likelihoods) == 1 else JointLikelihood.of(likelihoods)

    @cached_property
    def _study_likelihoods(self) -> list[Likelihood]:
        return [self.likelihood_of(study) for study in self.studies]

    @cached_property
    def likelihood(self) -> Likelihood:
        return self._joint(self._study_likelihoods[: len(self.data.parts)])

    @cached_property
    def earlier(self) -> Likelihood | None:
        """The likelihood of the earlier data in `given`."""
        return self._joint(self._study_likelihoods[len(self.data.parts) :]) if self.given else None

    @cached_property
    def _with_earlier(self) -> Likelihood:
        return WithEarlier(self.likelihood, self.earlier) if self.earlier else self.likelihood

    def likelihood_under(self, hypothesis: PriorCandidate) -> Likelihood:
        """The likelihood, with any nuisance parameter integrated out under this hypothesis."""
        return self.likelihood

    def joint_under(self, hypothesis: PriorCandidate) -> Likelihood:
        """The same, for `data` and `given` jointly."""
        return self._with_earlier if self.given else self.likelihood_under(hypothesis)

    def log_marginal(self, hypothesis: PriorCandidate) -> LogValue:
        if self.earlier is None:
            return log_marginal(self.likelihood_under(hypothesis), hypothesis.distribution)
        try:
            return log_marginal_given(self.likelihood, self.earlier, self._with_earlier, hypothesis.distribution)
        except RuledOutError:
            detail = f"These data rule out {quoted(hypothesis.name)}, which then predicts nothing. Drop it."
            raise InvalidRequestError(Fault(("given",), detail)) from None

    def log_marginals(self, hypotheses: Sequence[PriorCandidate]) -> LogValue:
        return stacked([self.log_marginal(each) for each in hypotheses])

    def sensitivity(self, hypotheses: Sequence[PriorCandidate], variation: Variation) -> Sensitivity:
        return prior_sensitivity(self, hypotheses, variation)


def _holds_null(test: ParameterTest, default: float) -> bool:
    """Whether its null interval, if it has one, holds its null value, which is otherwise `default`."""
    null = default if test.null_value is None else test.null_value
    lower, upper = test.null_interval or (None, None)
    return (lower is None or lower <= null) and (upper is None or null <= upper)
