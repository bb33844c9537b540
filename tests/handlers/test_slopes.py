"""An order among slopes, against draws from the prior and the posterior of Zellner and Siow's model."""

from itertools import permutations

import numpy as np
import pytest
from scipy import special, stats

from service.api.app import create_app
from service.engines.orders import Region

_RNG = np.random.default_rng(8)
X = _RNG.normal(size=(40, 3)) @ np.array([[1, 0.9, -0.3], [0, 0.5, 0.2], [0, 0, 1]])
Y = X @ [0.2, 0.3, 0.3] + _RNG.normal(size=40)
TABLE = {"y": Y, "a": 1e6 * X[:, 0], "b": X[:, 1] + 50, "c": 1e-4 * X[:, 2], "f": np.array(["u", "v"] * 20)}
ORDERS = list(permutations("abc"))


def post(*constraints, terms="abc", formula="y ~ a + b + c", query="", **data):
    hypotheses = [{"name": f"H{at}", "terms": list(terms), "constraints": own} for at, own in enumerate(constraints)]
    table = {name: column.tolist() for name, column in TABLE.items()}
    request = {
        "data": {"type": "linear_model", "formula": formula, "table": table, **data},
        "hypotheses": [*hypotheses, {"name": "free", "terms": list(terms)}],
    }
    return create_app().test_client().post(f"/v1/evidence{query}", json=request)


def factors(*constraints, **options):
    """Each against the unconstrained model."""
    answer = post(*constraints, **options).get_json()
    logs = np.array([each["log_marginal_likelihood"] for each in answer["hypotheses"]])
    return np.exp(logs[:-1] - logs[-1])


@pytest.fixture(scope="module")
def draws():
    """Standardised slopes from the prior (up to a scale) and from the posterior. Each has shape (3, draws)."""
    rng, count, n = np.random.default_rng(1), 10**6, len(Y)
    z, y = stats.zscore(X), Y - Y.mean()
    prior = np.linalg.cholesky(np.linalg.inv(z.T @ z)) @ rng.normal(size=(3, count))
    estimates = np.linalg.lstsq(z, y)[0]
    g = np.exp(np.linspace(-6, 14, 2000))
    shrinkage = n * g / (8 + n * g)
    left = y @ y - shrinkage * (y @ z @ estimates)
    logs = (
        stats.invgamma(0.5, scale=0.5).logpdf(g) + np.log(g) + 1.5 * np.log1p(-shrinkage) - (n - 1) / 2 * np.log(left)
    )
    at = rng.choice(len(g), count, p=special.softmax(logs))
    return prior, estimates[:, None] * shrinkage[at] + prior * np.sqrt(
        (shrinkage * left)[at] / rng.chisquare(n - 1, count)
    )


@pytest.mark.parametrize(
    ("constraints", "holds"),
    [
        ([{"slopes": ["a", "b", "c"]}], lambda a, b, c: (a < b) & (b < c)),
        ([{"slopes": ["c", "a"]}], lambda a, b, c: c < a),
        ([{"slopes": ["a", "c"]}, {"term": "a", "sign": "positive"}], lambda a, b, c: (a > 0) & (a < c)),
        (
            [{"slopes": ["a", "b"]}, {"term": "b", "sign": "positive"}, {"term": "a", "sign": "negative"}],
            lambda a, b, c: (a < 0) & (b > 0),
        ),
        (
            [{"slopes": ["a", "c"]}, {"slopes": ["b", "c"]}, *({"term": each, "sign": "positive"} for each in "ab")],
            lambda a, b, c: (np.minimum(a, b) > 0) & (np.maximum(a, b) < c),
        ),
    ],
    ids=["a chain", "a pair", "with a sign", "implied by signs", "two cones"],
)
def test_the_factor_is_the_posterior_chance_over_the_prior_chance(draws, constraints, holds):
    prior, posterior = (holds(*each).sum() for each in draws)
    assert factors(constraints)[0] == pytest.approx(posterior / prior, rel=4 * np.sqrt(1 / prior + 1 / posterior))


@pytest.mark.parametrize(
    "options", [{}, {"terms": "abcf", "formula": "y ~ a + b + c + f", "variances": "unequal"}], ids=["equal", "unequal"]
)
def test_the_chances_of_all_orders_sum_to_one(options):
    covariance, priors = np.linalg.inv(np.corrcoef(X.T)), []
    for order in permutations(range(3)):
        steps = np.diff(np.eye(3)[list(order)], axis=0)
        own = steps @ covariance @ steps.T
        priors.append(1 / 4 + np.arcsin(own[0, 1] / np.sqrt(own[0, 0] * own[1, 1])) / (2 * np.pi))
    assert np.ptp(priors) > 0.1
    assert factors(*([{"slopes": each}] for each in ORDERS), **options) @ priors == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("size", [2, 3, 6])
def test_the_orders_of_independent_slopes_are_equally_likely(size):
    with np.errstate(divide="ignore"):
        value, error = Region(np.eye(size), [np.diff(np.eye(size), axis=0)]).log_prior_probability()
    assert abs(value + special.gammaln(size + 1)) <= error + 1e-15 < 1e-3


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ([{"slopes": ["a", "`a`"]}], "listed twice"),
        ([{"slopes": ["a", "f"]}], "is a factor"),
        ([{"slopes": ["a", "a:b"]}], "is an interaction"),
        ([{"slopes": ["a", "c"]}], "has no term"),
        ([{"slopes": ["a", "b"], "term": "a"}], "Drop `term`"),
        ([{"sign": "positive"}], "Name the factor or covariate"),
        ([{"slopes": ["a", "b"]}, {"slopes": ["b", "a"]}], "below itself"),
        (
            [{"slopes": ["a", "b"]}, {"term": "a", "sign": "positive"}, {"term": "b", "sign": "negative"}],
            "below itself",
        ),
    ],
)
def test_an_order_that_makes_no_sense_is_refused(constraints, words):
    response = post(constraints, terms=["a", "b", "f", "a:b"], formula="y ~ a * b + c + f")
    assert response.status_code == 422
    assert words in response.get_json()["errors"][0]["detail"]


def test_the_report_states_the_order():
    report = post([{"slopes": ["b", "a", "c"]}], query="?format=report").text
    assert "the standardised slopes rise as b < a < c" in report
    assert "under an order or a sign, the same priors restricted" in report
