import numpy as np
import pytest

from benchmarks.calibration import shapes
from benchmarks.calibration.user import formula_in
from service.analyses.run import request_for
from service.doubts.random_slopes import DOUBT
from tests.doubts.test_independence import doubts, drawn, with_columns


def factorial(formula):
    """One row in each cell of two within factors. Subjects differ in their effects of both."""
    rng = np.random.default_rng(4)
    subject, a, b = np.indices((20, 2, 3)).reshape(3, -1)
    y = rng.normal(0, 5, 20)[subject] + rng.normal(size=(20, 2))[subject, a] + rng.normal(size=20)[subject] * b
    data = {"type": "linear_model", "formula": formula, "table": {}}
    return with_columns(data, y=y + rng.normal(0, 0.3, 120), a=a, b=b, id=subject, arm=subject % 2)


@pytest.mark.parametrize(
    ("data", "formula"),
    [
        (DOUBT.example["data"], "time ~ cue + (1 + cue | id)"),
        (drawn(shapes.trials, kept=0.8), "y ~ cue + (1 + cue | id)"),
        (factorial("y ~ a * factor(b) + (1 | id)"), "y ~ a * factor(b) + (1 + a + factor(b) | id)"),
        (factorial("y ~ (1 + a || id) + a + b") | {"covariates": ["b"]}, "y ~ a + b + (1 + a + b | id)"),
        (factorial("y ~ arm * b + (1 | id)") | {"covariates": ["b"]}, "y ~ arm * b + (1 + b | id)"),
    ],
)
def test_the_cure_is_written_out_and_answered(data, formula, ask):
    (fault,) = doubts(data)
    assert (fault.code, formula_in(fault.detail)) == ("random_slopes", formula)
    assert "confirmed" not in ask({"data": data | {"formula": formula}})


def test_no_doubt_where_the_slope_cannot_be_estimated_or_is_there():
    assert doubts(drawn(shapes.pairs, formula="y ~ time + (1 | id)")) == []
    assert doubts(drawn(shapes.animals, formula="y ~ diet + (1 | animal)")) == []
    assert doubts(drawn(shapes.trials) | {"formula": "y ~ cue + (1 | id/cue)"}) == []


def test_a_term_that_is_not_tested_needs_no_slope():
    assert doubts(factorial("y ~ arm + b + (1 + a | id)") | {"covariates": ["b"]}, test={"keep": ["b"]}) == []


def test_subjects_confirmed_to_be_the_same_still_need_their_slope():
    data = drawn(shapes.animals, each=15, restart=True, formula="y ~ diet + (1 | animal)")
    assert [fault.code for fault in doubts(data, confirm=["independence"])] == ["random_slopes"]


def test_each_outcome_of_a_batch_is_judged_alone():
    request = request_for("evidence", DOUBT.example | {"confirm": ["random_slopes"]})
    table = request.data.table
    parallel = np.repeat([40.0, 55, 70, 48, 62], 6) + np.tile([0, 1, 2, 5, 6, 7], 5)
    many = table._replace(outcome=np.column_stack([table.outcome, parallel]))
    (fault,) = DOUBT.find(request.data.replace(table=many), request)
    assert fault.where.tolist() == [True, False]
