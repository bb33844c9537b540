"""Sound data seldom raise the doubts about values, and the mistakes themselves usually do."""

import numpy as np
import pytest

from schemas.analyses.evidence import EvidenceRequest
from schemas.wire.faults import InvalidRequestError
from schemas.wire.loading import load
from service.doubts.missing_code import codes_in
from service.doubts.review import doubts_about
from service.doubts.total_row import total_rows

SAMPLES = 200
MEASURES = {
    "scores": lambda rng, n: rng.normal(100, 15, n).round(),
    "changes": lambda rng, n: rng.normal(0, 5, n).round(),
    "standardised": lambda rng, n: rng.normal(0, 1, n).round(2),
    "percentages": lambda rng, n: (100 * rng.beta(4, 2, n)).round(),
    "ratings": lambda rng, n: rng.integers(1, 6, n) * 1.0,
    "low ratings": lambda rng, n: 1.0 + rng.binomial(4, 0.2, n),
    "skewed": lambda rng, n: rng.lognormal(1, 1.5, n).round(1),
    "counts": lambda rng, n: rng.geometric(0.35, n) - 1.0,
}


def codes_of(data):
    try:
        request = load(EvidenceRequest, {"data": data})
    except InvalidRequestError:  # such as a sample that does not vary
        return set()
    with np.errstate(all="ignore"):
        return {fault.code for fault in doubts_about(request.data, request)}


def groups(measure):
    def draw(rng):
        n = rng.choice([4, 6, 10, 20, 50])
        return {"type": "t_test", "x": measure(rng, n).tolist(), "y": measure(rng, n + rng.choice([0, 2])).tolist()}

    return draw


def counts(rng, *shape):
    return rng.poisson(rng.choice([3, 10, 40]) * rng.gamma(4, 0.25, shape)).tolist()


def studies(rng):
    errors = rng.uniform(0.08, 0.4, rng.choice([3, 4, 6, 12])).round(2)
    estimates = rng.normal(0.2, np.hypot(errors, 0.1)).round(2)
    rows = [{"estimate": each, "se": se} for each, se in zip(estimates.tolist(), errors.tolist(), strict=True)]
    return {"type": "meta_analysis", "measure": "smd", "studies": rows}


SOUND = {name: groups(measure) for name, measure in MEASURES.items()} | {
    "categories": lambda rng: {"type": "multinomial", "counts": counts(rng, rng.integers(3, 6))},
    "tables": lambda rng: {"type": "contingency", "sampling": "joint", "table": counts(rng, rng.integers(3, 13), 2)},
    "rating counts": lambda rng: {"type": "mann_whitney", "counts": counts(rng, 2, rng.integers(3, 6))},
    "studies": studies,
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_data_seldom_raise_a_doubt(rng, name):
    assert np.mean([bool(codes_of(SOUND[name](rng))) for _ in range(SAMPLES)]) <= 0.03


@pytest.mark.parametrize("name", ["scores", "percentages", "ratings", "skewed", "counts"])
def test_a_total_or_a_mean_and_sd_under_a_column_are_found(rng, name):
    def is_found(*statistics):
        values = MEASURES[name](rng, 20)
        column = np.append(values, [round(statistic(values), 4) for statistic in statistics])
        return np.flatnonzero(total_rows(column[:, None])).tolist() == [*range(20, len(column))]

    assert np.mean([is_found(np.sum) for _ in range(30)]) >= 0.9
    assert np.mean([is_found(np.mean, lambda values: np.std(values, ddof=1)) for _ in range(30)]) >= 0.9


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("code", [-99, 999, -9999])
def test_a_code_for_missing_is_found(rng, name, code):
    assert np.mean([codes_in(np.append(MEASURES[name](rng, 20), code)) == [code] for _ in range(30)]) >= 0.9
