"""Under a true null and the defaults, a Bayes factor over 10 is rare."""

import math
from collections import Counter

import numpy as np
import pytest

COMPELLING = math.log(10)
MOST_MISLED = 0.02


@pytest.fixture
def verdict_on(client):
    def verdict_on(data):
        response = client.post("/v1/evidence", json={"data": data})
        assert response.status_code == 200, (data, response.json)
        return "misled" if response.json["comparisons"][0]["log_bayes_factor"] > COMPELLING else "sound"

    return verdict_on


def two_groups(rng, small_sd, large_sd):
    data = {"type": "t_test"}
    for index, (n, sd) in enumerate([(10, small_sd), (100, large_sd)], start=1):
        values = rng.normal(0, sd, n)
        data |= {f"mean{index}": values.mean(), f"sd{index}": values.std(ddof=1), f"n{index}": n}
    return data


@pytest.mark.parametrize("rate", [1e-5, 1e-4, 1e-3, 3e-3])
@pytest.mark.parametrize("arms", [(1_000, 99_000), (99_000, 1_000)])
def test_rare_events_in_very_unequal_arms(verdict_on, rng, rate, arms):
    # Counts repeat less as they grow, and each distinct pair costs a request.
    samples = 2000 if rate < 1e-3 else 120
    verdicts = Counter()
    for (treatment, control), copies in Counter(map(tuple, rng.binomial(arms, rate, (samples, 2)).tolist())).items():
        data = {"type": "two_proportions", "treatment_successes": treatment, "control_successes": control}
        verdicts[verdict_on(data | {"treatment_trials": arms[0], "control_trials": arms[1]})] += copies
    assert verdicts["misled"] <= MOST_MISLED * samples, verdicts


@pytest.mark.parametrize("sds", [(2, 1), (6, 1), (1, 2), (1, 6)])
def test_unequal_groups_whose_sds_differ(client, verdict_on, rng, sds):
    """Where the service asks about the variances, the user answers `unequal`, which runs Welch's model."""
    verdicts, asked = Counter(), 0
    for _ in range(500):
        data = two_groups(rng, *sds)
        response = client.post("/v1/evidence", json={"data": data})
        if response.status_code == 422:
            assert [error["pointer"] for error in response.json["errors"]] == ["/data/variances"]
            data, asked = data | {"variances": "unequal"}, asked + 1
        verdicts[verdict_on(data)] += 1
    assert asked > verdicts.total() / 2
    assert verdicts["misled"] <= MOST_MISLED * verdicts.total(), verdicts


def test_a_meta_analysis_with_heterogeneity_but_no_effect(verdict_on, rng):
    verdicts = Counter()
    for _ in range(100):
        errors = rng.uniform(0.08, 0.2, rng.integers(4, 13))
        estimates = rng.normal(0, np.hypot(errors, 0.4))
        studies = [{"estimate": estimate, "se": se} for estimate, se in zip(estimates, errors, strict=True)]
        verdicts[verdict_on({"type": "meta_analysis", "measure": "smd", "studies": studies})] += 1
    assert verdicts["misled"] <= MOST_MISLED * verdicts.total(), verdicts
