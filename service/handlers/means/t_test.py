import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from schemas.analyses.studies import TTestStudy
from schemas.data.means.t_design import Sizes
from schemas.data.means.t_test import MAX_T, TTestData
from schemas.hypotheses import ParameterTest
from schemas.priors import CauchyPrior, ContinuousPrior
from schemas.wire.cures import choices
from schemas.wire.faults import Fault, InvalidRequestError, ask
from service.engines.univariate.likelihood import Likelihood, Relative
from service.engines.univariate.likelihoods.t_statistic import TStatistic
from service.engines.univariate.likelihoods.welch import Welch
from service.engines.univariate.sampling.base import Sampling
from service.engines.univariate.sampling.t_statistic import TSampling
from service.handlers.model import Sensitivity, Variation, refuse
from service.handlers.one_parameter import ParameterModel
from service.handlers.phrases import Wording, wording_of
from service.handlers.priors import PriorCandidate
from service.handlers.shorthand import require_null_inside
from service.numerics.arrays import Flags, floats


def _refuse_null_value(detail: str, where: bool | Flags) -> None:
    """In a batch, only the rows in `where` fail."""
    if np.any(where):
        raise InvalidRequestError(Fault(("test", "null_value"), detail, where))


class TTestModel(ParameterModel[TTestData]):
    data_type = TTestData
    named_scales = (math.sqrt(2) / 2, 1.0, math.sqrt(2))

    @cached_property
    def kind(self) -> str:
        return "relative" if any(study.variances == "unequal" for study in self.studies) else "density"

    def likelihood_of(self, data: TTestData) -> Likelihood:
        t, sizes, moments = data.statistic
        if data.variances == "unequal" and moments is not None:
            return Relative.of(Welch.of(*moments.sizes, *moments.variances, moments.difference / moments.welch[0]))
        likelihood = TStatistic(floats(t), floats(sizes.df), floats(sizes.effective_n))
        return Relative.of(likelihood) if self.kind == "relative" else likelihood

    def sampling(self, study: TTestStudy) -> Sampling:
        sizes = Sizes(study.n1, study.n2)
        return TSampling(floats(sizes.df), floats(sizes.effective_n))

    def default_prior(self, test: ParameterTest, null_value: float) -> ContinuousPrior:
        return CauchyPrior(location=null_value, scale=self.scale_of(test.scale))

    def sensitivity(self, hypotheses: Sequence[PriorCandidate], variation: Variation) -> Sensitivity:
        if not self.data.has_sign:
            self.field_to_vary(variation, "scale", "sd", "df")  # any other could make a prior asymmetric
        return super().sensitivity(hypotheses, variation)

    def settle_units(self) -> None:
        test = self.test
        if test.units == "raw":
            self._measure_from_null_mean()
        elif test.units == "log":
            refuse("units", "For a t test, give `sd` or `raw`.")
        elif test.units is None and test.moves_the_null and any(study.has_units for study in self.studies):
            field = "null_value" if test.null_value else "null_interval"
            question = f"The {field.replace('_', ' ')} could be in standard deviations or in the data's own units."
            cures = choices("units", {"sd": "Standard deviations", "raw": "The data's own units"})
            takes_raw = test.prior is None and len(self.studies) == 1
            advice = f"For `{field}`, add `units`: `sd` or `raw`."
            raise InvalidRequestError(ask(("test", "units"), question, advice, *(cures if takes_raw else cures[:1])))

    def _measure_from_null_mean(self) -> None:
        test, (study, *others) = self.test, self.studies
        cure = "For raw units throughout, send the difference as an `estimate`."
        if test.prior is not None:
            refuse(
                "units", f"`prior` is on the effect size, in standard deviations, so `raw` cannot go with it. {cure}"
            )
        if test.null_value and study.mu is not None:
            detail = "This would be added to `mu`, which has the same value. Give the null mean only once."
            _refuse_null_value(detail, study.mu == test.null_value)
        if others or study is not self.data:
            refuse("units", f"Each study has a standard deviation of its own, so give the null in `sd`. {cure}")
        if not study.has_units:
            refuse("units", f"`raw` needs means or raw data. With `t` or `d`, give the null in `sd`. {cure}")
        null_mean, interval = test.null_value or 0.0, test.null_interval
        if interval is not None:
            require_null_inside(interval, null_mean)
        distances = interval and tuple(None if end is None else end - null_mean for end in interval)
        self.test = test.replace(null_value=None, null_interval=distances)
        if null_mean and study.is_filled:
            mu, origin = study.null_mean + null_mean, study.origin
            kept = {"origin": origin._replace(echo=origin.echo | {"mu": mu})} if origin else {}
            self.data = study.replace(mu=mu, **kept)
            detail = "This makes |t| larger than 1e6, the limit. Check the units."
            _refuse_null_value(detail, abs(self.data.statistic.t) > MAX_T * (1 + 1e-15))

    @property
    def priors_follow_data(self) -> bool:
        return self.test.units == "raw" and self.test.null_interval is not None

    @cached_property
    def phrases(self) -> Sequence[str]:
        """A null that was set in the units of the data is named in them."""
        wording, test, mu = wording_of(self.data), self.test, getattr(self.data, "mu", None)
        if isinstance(mu, np.ndarray):  # each row of a batch has its own
            return ()
        is_standardised = test.units != "raw" and (test.moves_the_null or test.prior)
        if self.priors_follow_data or (mu and not is_standardised):
            quantity = "a mean" if self.studies[0].design == "one_sample" else "a mean difference"
            wording = Wording(quantity, offset=float(mu or 0), about=wording.about)
        return self.claims(super().hypotheses_of(test), wording)

    def hypotheses_of(self, test: ParameterTest, *, is_checked: bool = False) -> Sequence[PriorCandidate]:
        if not self.priors_follow_data:
            return super().hypotheses_of(test, is_checked=is_checked)
        # Truncate in raw units and then standardise, since each row of a batch has its own sd.
        study = self.studies[0]
        moments = study.statistic.moments if study.is_filled else None
        sd = 1.0 if moments is None else moments.pooled_sd
        return [each.with_prior(each.prior.cuts_divided_by(sd)) for each in super().hypotheses_of(test)]
