"""The product rule for an A/B test under a normal prior, against the integrator."""

import numpy as np
import pytest

from service.engines.univariate.likelihoods.log_odds import Arm
from service.engines.univariate.likelihoods.two_proportions import TwoProportions
from service.engines.univariate.marginal import log_marginal_of_part
from service.priors.distribution import Density
from service.priors.location_scale import Normal

ROWS = 40


@pytest.mark.parametrize(
    "cuts", [((-np.inf, np.inf),), ((0.0, np.inf),), ((-0.1, 0.2),), ((-np.inf, -0.05), (0.05, np.inf))]
)
def test_a_cut_normal_prior(rng, cuts):
    def spread(least, most):
        return np.exp(rng.uniform(np.log(least), np.log(most), ROWS))

    trials, rate = np.round(spread(30, 1e6) * spread(0.5, 10) ** np.array([[0], [1]])), rng.uniform(0.02, 0.98, ROWS)
    arms = (Arm.of(rng.binomial(each.astype(int), rate) * 1.0, each) for each in trials)
    likelihood = TwoProportions(*arms, rng.normal(size=ROWS), spread(0.5, 20))
    prior = Density(Normal(rng.normal(0, 0.1, ROWS), spread(0.05, 3)), cuts)
    with np.errstate(all="ignore"):
        value, error = likelihood.specialised_marginal(prior)
        (rows,) = np.isfinite(value).nonzero()
        exact = log_marginal_of_part(likelihood.take(rows), prior.take(rows), method="adaptive").value
        alone = [likelihood.take(row).specialised_marginal(prior.take(row)).value for row in rows]
    assert len(rows) > ROWS / 4
    assert np.all(abs(value[rows] - exact) <= np.minimum(error[rows], 1e-10))
    assert alone == value[rows].tolist()
