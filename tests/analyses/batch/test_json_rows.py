import pytest
from pytest import approx

from schemas.analyses.batch import RESULT_COLUMNS

T_ROWS = [
    lambda rng: {"t": rng.normal() * 10 ** rng.uniform(0, 3), "n1": int(10 ** rng.uniform(0, 6))},
    lambda rng: {"d": rng.normal(), "n1": int(rng.integers(1, 90)), "n2": int(rng.integers(0, 90))},
    lambda rng: {"mean1": rng.normal(), "sd1": int(rng.integers(3)), "n1": 12, "mu": 0.5},
    lambda rng: {"mean1": rng.normal(), "n1": int(rng.integers(1, 3)), "mean2": 0, "sd2": 1, "n2": 7},
]
BINOMIAL_ROWS = [lambda rng: {"successes": int(rng.integers(7)), "trials": int(rng.integers(9))}]
AB_FIELDS = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
POINTS = [{"name": str(value), "prior": {"type": "point", "value": value}} for value in (0, 1)]
SPIKE_AND_SLAB = {
    "type": "mixture",
    "components": [
        {"weight": 1, "prior": {"type": "point", "value": 0}},
        {"weight": 2, "prior": {"type": "gamma", "shape": 2, "rate": 3}},
    ],
}
CASES = [
    ("t_test", T_ROWS, {}),
    ("t_test", T_ROWS, {"test": {"alternative": "less", "prior_odds": 3}}),
    ("t_test", T_ROWS, {"test": {"null_interval": [-0.1, 0.1], "units": "sd"}}),
    ("t_test", T_ROWS, {"test": {"prior": SPIKE_AND_SLAB}}),
    ("binomial", BINOMIAL_ROWS, {}),
    ("binomial", BINOMIAL_ROWS, {"hypotheses": POINTS}),
    (
        "binomial",
        BINOMIAL_ROWS,
        {
            "hypotheses": [*POINTS, {"name": "open", "prior": {"type": "beta", "alpha": 2, "beta": 1}}],
            "compare": [{"numerator": "1", "denominator": "0"}],
        },
    ),
    (
        "poisson",
        [lambda rng: {"events": int(rng.integers(-1, 30)), "exposure": rng.normal(1)}],
        {"test": {"null_value": 2, "prior": {"type": "gamma", "shape": 2, "rate": 1}}},
    ),
    (
        "estimate",
        [
            lambda rng: {"estimate": rng.normal(), "se": 10 ** rng.uniform(-3, 3)},
            lambda rng: {"ci_lower": rng.normal(), "ci_upper": 1, "df": 5},
            lambda rng: {"estimate": 1e100, "se": 10.0 ** rng.choice([-100, 99])},
        ],
        {"test": {"scale": 2}},
    ),
    ("correlation", [lambda rng: {"r": rng.uniform(-1.1, 1.1), "n": int(rng.integers(90))}], {}),
    (
        "two_proportions",
        [lambda rng: dict(zip(AB_FIELDS, rng.integers([3, 9, 30, 90]).tolist(), strict=True))],
        {"hypotheses": POINTS},
    ),
    (
        "one_way_anova",
        [
            lambda rng: {"f": rng.exponential(3), "groups": int(rng.integers(200)), "n_per_group": 4},
            lambda rng: {"f": rng.normal(3, 2), "df1": 3, "df2": 41},
        ],
        {"test": {"scale": "wide"}},
    ),
    (
        "regression",
        [
            lambda rng: {"n": int(rng.integers(30)), "predictors": 4, "r_squared": rng.random()},
            lambda rng: {
                "n": 50,
                "predictors": 4,
                "r_squared": rng.random(),
                "null_predictors": 2,
                "null_r_squared": 0.2,
            },
        ],
        {},
    ),
]


@pytest.mark.parametrize(("kind", "makers", "options"), CASES)
def test_a_row_equals_the_single_request(client, ask, rng, kind, makers, options):
    rows = [makers[index % len(makers)](rng) for index in range(40)]
    answer = ask({"type": kind, "rows": rows, **options}, "batch")
    refused = 0
    for row, result in zip(rows, answer["rows"], strict=True):
        assert list(result) == [*row, *RESULT_COLUMNS]
        single = client.post("/v1/evidence", json={"data": {"type": kind, **row}, **options})
        if single.status_code == 422:
            refused += 1
            assert [name for name in RESULT_COLUMNS if result[name] is not None] == ["problem", "problem_code"]
            continue
        assert result["read_as"] == single.json["read_as"]
        comparison = single.json["comparisons"][0]
        (numerator,) = (each for each in single.json["hypotheses"] if each["name"] == comparison["numerator"])
        for name in ("log_bayes_factor", "favors", "strength"):
            assert result[name] == comparison[name], row
        for name in ("bayes_factor", "posterior_probability", "numerical_error"):
            expected = (numerator | comparison)[name]
            assert result[name] == (expected and approx(expected, rel=1e-12, abs=1e-15)), row
    assert answer["failed"] == refused
    for offset in range(len(makers)):  # each form must have been compared, and not only refused
        assert sum(row["problem"] is None for row in answer["rows"][offset :: len(makers)]) >= 3, offset


def test_columns_match_loosely_and_can_be_mapped(ask):
    rows = [{"Study": "a", "T Value": 2.1, "N 1": 20, "d": 0.47}]
    answer = ask({"type": "t_test", "columns": {"t": "t_value", "d": None}, "rows": rows}, "batch")
    assert answer["columns"] == {
        "used": ["T Value", "N 1"],
        "passed_through": ["Study", "d"],
        "fields": {"t": "T Value", "n1": "N 1"},
    }
    single = ask({"data": {"type": "t_test", "t": 2.1, "n1": 20}})
    assert answer["rows"][0]["log_bayes_factor"] == single["comparisons"][0]["log_bayes_factor"]


def test_n_is_not_taken_for_n1_beside_n2(faults):
    assert "`n1`" in faults({"type": "t_test", "rows": [{"t": 2, "n": 40, "n2": 20}]}, "batch")["/columns"]


def test_set_and_given_apply_to_every_row(ask):
    given = {"type": "t_test", "t": 2.6, "n1": 20, "n2": 22}
    rows = [{"t": 2.1, "n": 40}, {"t": -0.3, "n": 81}]
    answer = ask({"type": "t_test", "set": {"design": "between"}, "given": given, "rows": rows}, "batch")
    assert answer["comparison"] == {"numerator": "H1", "denominator": "H0"}
    for row, result in zip(rows, answer["rows"], strict=True):
        single = ask({"data": {"type": "t_test", "design": "two_groups", **row}, "given": given})
        assert result["log_bayes_factor"] == approx(single["comparisons"][0]["log_bayes_factor"], rel=1e-12)
        assert result["read_as"] == single["read_as"]


def test_cells_pass_through_as_they_came(ask):
    rows = [{"t": 2, "n1": 9, "n2": 9, "more": {"a": [1, None]}, "id": 2**60}, {"n1": 9, "t": 2, "more": "x"}]
    found = ask({"type": "t_test", "rows": rows}, "batch")["rows"]
    assert [{key: row[key] for key in row if key not in RESULT_COLUMNS} for row in found] == rows


def test_no_rows_and_no_objects(ask):
    assert ask({"type": "t_test", "rows": []}, "batch")["rows"] == []
    assert ask({"type": "t_test", "rows": [7, {}]}, "batch")["failed"] == 2


def test_a_bad_row_spoils_no_other(ask):
    rows = [{"t": "2", "n1": 9}, 7, {"t": 2, "n1": 9, "n2": "NA"}, {"t": True, "n1": [9]}, {}, {"t": 2, "n1": 9.5}]
    problems = [row["problem"] for row in ask({"type": "t_test", "rows": rows}, "batch")["rows"]]
    assert problems[2] is None
    for index, words in [(0, "'t'"), (1, "object"), (3, "'t'"), (3, "'n1'"), (4, "`t`"), (5, "whole number")]:
        assert words in problems[index]


def test_rows_keep_their_order_across_blocks(ask):
    rows = [{"id": index, "t": index / 5000, "n1": 30} for index in range(70_000)]
    found = ask({"type": "t_test", "columns": {"id": None}, "rows": rows}, "batch")["rows"]
    assert [row["id"] for row in found] == list(range(70_000))
    factors = [row["log_bayes_factor"] for row in found]
    assert factors == sorted(factors)


@pytest.mark.parametrize(
    ("request_", "pointer", "words"),
    [
        ({"rows": [{"t": 2, "T": 3, "n1": 9}]}, "/columns/t", "'t (column 1)' and 'T (column 2)'"),
        ({"rows": [], "set": {"design": "crossed"}}, "/set/design", "paired"),
        ({"rows": [], "set": {"n1": "9"}}, "/set/n1", "whole number"),
        ({"rows": [], "set": {"alternative": "less"}}, "/set/alternative", "belongs to the test"),
        ({"rows": [{"t": 2, "n1": 9}], "set": {"n1": 8}}, "/columns/n1", "also the column"),
        ({"rows": [{"t": 2, "n1": 9}], "columns": {"yaer": None}}, "/columns/yaer", "no field or column"),
        ({"rows": [], "given": {"type": "binomial", "successes": 1, "trials": 2}}, "/given/type", "`t_test`"),
        ({"rows": [{"tval": 2}], "columns": {"t": "t_value"}}, "/columns/t", "tval"),
        ({"rows": [], "columns": {"tt": "x"}}, "/columns/tt", "t, n1"),
        ({"rows": {}}, "/rows", "list"),
        ({"rows": [], "test": {"scale": -1}}, "/test/scale", "number"),
    ],
)
def test_faults_of_the_whole_batch(faults, request_, pointer, words):
    assert words in faults({"type": "t_test", **request_}, "batch")[pointer]


def test_work_that_cannot_finish_is_refused_with_the_size_that_fits(faults):
    hypotheses = [{"name": str(index), "prior": {"type": "normal", "sd": 1 + index}} for index in range(64)]
    request = {"type": "t_test", "hypotheses": hypotheses, "rows": [{"t": 2, "n1": 9}] * 200_000}
    assert "Send at most" in faults(request, "batch")["/rows"]
