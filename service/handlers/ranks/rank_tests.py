"""Rank tests: latent scores are normal, and only their order is seen."""

from abc import abstractmethod
from itertools import chain
from typing import TypeVar

import numpy as np

from schemas.data.ranks.rank_tests import MannWhitneyData, SignedRankData
from schemas.hypotheses import ParameterTest
from schemas.priors import CauchyPrior, ContinuousPrior
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from service.engines.univariate.likelihoods.ranks import Ranks
from service.handlers.means.t_test import TTestModel
from service.handlers.model import refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.priors import PriorCandidate
from service.numerics.log_value import LogValue
from service.numerics.points import Points
from service.numerics.ranks.ranking import Ranking
from service.priors.distribution import Atom, Distribution

R = TypeVar("R", MannWhitneyData, SignedRankData)
_NEGLIGIBLE = 20
"""A term whose log is this far below the total no longer counts."""


class _RankModel(ParameterModel[R]):
    named_scales = TTestModel.named_scales
    kind = "probability"

    @abstractmethod
    def likelihood_of(self, study: R) -> Ranks: ...

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        return CauchyPrior(location=null_value, scale=self.scale_of(test.scale))

    def settle_units(self) -> None:
        """δ is in latent sds, so a null in the data's own units is refused."""
        test = self.test
        if test.units not in (None, "sd") or (test.moves_the_null and test.units is None):
            detail = (
                "Here the null is in standard deviations of the latent scores: say so with `units` of `sd`. "
                "For a shift in the data's own units, subtract it from `x`."
            )
            refuse("units", detail)

    def log_marginal(self, hypothesis: PriorCandidate) -> LogValue:
        """Refuse if the result depends on the likelihood's asymptote, which is only approximate."""
        found, likelihood = super().log_marginal(hypothesis), self.likelihood
        limit = self.likelihood_of(self.studies[0]).limit
        ends = np.array([-limit, limit])[np.isinf(likelihood.tail_powers)]
        # The likelihood at the limits is expensive, and at least this far below its maximum, so test that first.
        is_far = found.value < likelihood.log_ceiling() - 2 * _NEGLIGIBLE
        may_use_asymptote = len(ends) and is_far.any() and _lies_beyond(hypothesis.distribution, limit / 2)
        if may_use_asymptote and np.any(found.value < likelihood.log_likelihood(Points.at(ends)).max() + _NEGLIGIBLE):
            detail = (
                f"{quoted(hypothesis.name)} puts δ near or beyond ±{limit:g} standard deviations, where ranks "
                "cannot be weighed. Give its prior in standard deviations, not in the data's own units."
            )
            raise InvalidRequestError(Fault(("hypotheses",), detail))
        return found


def _lies_beyond(prior: Distribution, bound: float) -> bool:
    """Whether any component has its centre or a truncation point beyond ±`bound`."""
    for part in prior.parts:
        if isinstance(part, Atom):
            places = [part.value]
        else:
            places = [*(mark.location for mark in part.family.landmarks()), *chain(*part.intervals)]
        if any(np.any(np.isfinite(place) & (np.abs(place) > bound)) for place in places):
            return True
    return False


class MannWhitneyModel(_RankModel[MannWhitneyData]):
    data_type = MannWhitneyData

    def likelihood_of(self, data: MannWhitneyData) -> Ranks:
        return Ranks(Ranking(*data.statistic))


class SignedRankModel(_RankModel[SignedRankData]):
    data_type = SignedRankData

    def likelihood_of(self, data: SignedRankData) -> Ranks:
        return Ranks(Ranking(*data.statistic, is_folded=True, unseen=data.differences.count(0)))
