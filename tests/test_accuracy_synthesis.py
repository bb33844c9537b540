"""Quick cases of the accuracy sweep for moderators, clusters and publication bias, and checks of its reference."""

import numpy as np
import pytest
from flint import arb
from scipy import special, stats

from tests.reference.data_types.synthesis import biased, requests, unbiased
from tests.reference.data_types.synthesis.review import review_of
from tests.reference.draw import Draw
from tests.reference.marginal import INCLUSION, Reference
from tests.reference.sweep import check
from tests.reference.verdict import judge


@pytest.mark.parametrize(
    "case",
    [
        (2, "clusters moderators", "all", 1e4),
        (500, "moderators", "significant", 5),
        (40, "clusters moderators", "biased", 1e4),
        (2, "bias", "not significant", 5),
        (12, "bias", "significant", 1e4),
        (500, "bias", "biased", 5),
    ],
    ids=str,
)
def test_the_service_matches_the_reference(case):
    verdict = check(requests.review(Draw(str(case)), *case))
    assert verdict.faults == []
    assert not verdict.refused


def test_the_references_sampler_and_its_grid_agree_with_no_bias():
    review = review_of(requests.review(Draw("two methods"), 12, "moderators", "all", 5))
    for model, log in unbiased.log_marginals(review, [("m0",)]).items():
        sampled = biased.marginal(review, model, biased.Bias(1))
        assert sampled.log == pytest.approx(log, abs=5 * sampled.error)
        assert sampled.error < 2e-3


def test_the_references_selection_model_matches_a_sum_over_dirichlet_weights():
    scores, cuts = np.array([2.5, 1.8, 2.1, 0.4, -0.3, 3.0]), (0.025, 0.05, 0.5)
    studies = [{"yi": score, "vi": 1} for score in scores]
    review = review_of({"data": {"measure": "smd", "studies": studies}})
    # With no effect, p is uniform. The chances run from the largest p to the smallest.
    parts = -np.log(stats.qmc.Sobol(4, seed=0).random(2**16))
    chances = np.cumsum(parts / parts.sum(axis=1, keepdims=True), axis=1)[:, ::-1]
    own = chances[:, np.searchsorted(cuts, special.ndtr(-scores))] / (chances @ np.diff([0, *cuts, 1]))[:, None]
    expected = np.log(own.prod(axis=1).mean()) + stats.norm.logpdf(scores).sum()
    found = biased.marginal(review, (False, False, ()), biased.Bias(1, cuts))
    assert found.log == pytest.approx(expected, abs=0.01)


def test_a_wrong_inclusion_factor_is_a_fault():
    answer = {"hypotheses": [], "comparisons": [], "inclusion": [{"term": "dose", "log_bayes_factor": 1.01}]}
    [fault] = judge({}, 200, answer, {f"{INCLUSION}dose": Reference(arb(1), promised=5e-3)}).faults
    assert "inclusion of dose" in fault
