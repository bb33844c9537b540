"""Work that cannot fit is refused before most of it is done, and work that can fit is not."""

import numpy as np
import pytest

from service.doubts.review import DOUBTS
from service.engines.linear import one_by_one
from service.engines.sampled.sampler import sample
from service.numerics.budget import Items, OverBudgetError, expect, first_of, limited_to, spend, spent
from service.numerics.log_value import LogValue


def costing(cost):
    def log_marginal(at):
        for _ in range(100):
            spend(cost(at) / 100)
        return LogValue(np.array([at]), np.zeros(1))

    return log_marginal


def test_a_forecast_refuses_but_charges_nothing():
    with limited_to(100):
        spend(40)
        expect(60)
        assert spent() == 40
        with pytest.raises(OverBudgetError):
            expect(61)


def test_work_that_has_gone_on_for_long_is_stopped_only_if_it_is_hopeless():
    with limited_to(1e10):
        with pytest.raises(OverBudgetError):
            expect(1.5e10)
        with first_of(Items("rows", 15, "rows"), 1):
            spend(6e8)
            spend(4e8)
        spend(1.4e10)
        with pytest.raises(OverBudgetError):
            expect(6e9)


def test_a_few_dozen_costly_models_are_refused_within_the_first():
    with limited_to(1e10):
        with pytest.raises(OverBudgetError) as error:
            one_by_one(range(32), costing(lambda _: 2e9))
        assert spent() < 1e10 / 12
    assert error.value.fitting == Items("hypotheses", 0, "models")


def test_a_costly_term_is_not_charged_to_the_models_that_lack_it():
    with limited_to(1e10):
        found = one_by_one(range(8), costing(lambda mask: 2.4e9 * (mask & 1)))
    assert found.value.ravel().tolist() == list(range(8))


def test_a_sampler_stops_before_a_round_that_cannot_fit():
    def run():
        return sample(lambda x: -np.logaddexp(x, -3 * x).sum(axis=1), np.zeros((1, 3)), np.ones(3), 1e-4, 1.1e-4)

    with limited_to(1e10):
        whole = run().log_integral
        cost = spent()
    with limited_to(1.1 * cost):
        assert run().log_integral == whole
    with limited_to(0.9 * cost):
        with pytest.raises(OverBudgetError):
            run()
        assert spent() < 0.6 * cost


@pytest.mark.parametrize("count", [63, 64, 65])
@pytest.mark.parametrize("tested", [0, -1])
def test_a_mask_may_outgrow_64_bits(ask, rng, count, tested):
    names = [f"x{at}" for at in range(count)]
    table = {name: rng.normal(size=100).tolist() for name in ("y", *names)}

    def factor(terms):
        data = {"type": "linear_model", "formula": "y ~ " + " + ".join(terms), "table": table}
        hypotheses = [{"name": "H0", "terms": [names[1]]}, {"name": "H1", "terms": [names[1], names[tested]]}]
        answer = ask({"data": data, "hypotheses": hypotheses, "confirm": list(DOUBTS)})
        return answer["comparisons"][0]["log_bayes_factor"]

    assert factor(names) == pytest.approx(factor([names[1], names[tested]]), abs=1e-7)
