"""Data with one parameter: a likelihood and a default prior are all that a handler adds."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar

from schemas.data.summary import ParameterSummary
from schemas.hypotheses import Hypothesis, Test
from schemas.priors import ContinuousPrior
from service.handlers.handler import Handler, Question
from service.handlers.shorthand import null_value_of, priors_of_test
from service.marginal import Likelihood, log_marginal, seconds_for_marginal
from service.numerics.log_value import LogValue, stacked
from service.priors.build import distribution_of
from service.priors.distribution import Distribution

P = TypeVar("P", bound=ParameterSummary)


class ParameterHandler(Handler[P]):
    @abstractmethod
    def likelihood(self, data: P) -> Likelihood: ...

    @abstractmethod
    def default_prior(self, data: P, test: Test, null_value: float) -> ContinuousPrior:
        """H1's prior before any cut, or a refusal that says what to add."""

    def expand(self, data: P, test: Test) -> Sequence[Hypothesis]:
        null_value = null_value_of(test, data.parameter)
        prior = test.prior or self.default_prior(data, test, null_value)
        null, alternative = priors_of_test(test, prior, null_value, data.parameter)
        return [
            Hypothesis(name="H0", prior=null),
            Hypothesis(name="H1", prior=alternative, prior_weight=test.prior_odds or 1.0),
        ]

    def complete(self, data: P, hypothesis: Hypothesis) -> Hypothesis:
        assert hypothesis.prior is not None
        return hypothesis.replace(prior=hypothesis.prior.completed_for(data.parameter))

    def distributions(self, question: Question[P]) -> list[Distribution]:
        return [distribution_of(hypothesis.prior, question.data.parameter) for hypothesis in question.hypotheses]

    def log_marginals(self, question: Question[P]) -> LogValue:
        likelihood = self.likelihood(question.data)
        return stacked([log_marginal(likelihood, prior) for prior in self.distributions(question)])

    def seconds_for_a_row(self, question: Question[P]) -> float:
        likelihood = self.likelihood(question.data)
        return sum(seconds_for_marginal(likelihood, prior) for prior in self.distributions(question))
