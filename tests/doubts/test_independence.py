import itertools

import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration import shapes
from benchmarks.calibration.user import formula_in
from schemas.wire.faults import InvalidRequestError
from service.analyses.run import request_for
from service.doubts.independence import DOUBT
from service.doubts.variance_components import p_value, residual_squares
from service.engines.frame import Factor, Frame, Term


def doubts(data, **more):
    try:
        request_for("evidence", {"data": data, **more})
    except InvalidRequestError as error:
        return [fault for fault in error.faults if fault.path[-1] != "variances"]
    return []


def drawn(draw, **options):
    return draw(np.random.default_rng(3), **options)


def with_columns(data, **columns):
    return data | {"table": data["table"] | {name: np.asarray(each).tolist() for name, each in columns.items()}}


@pytest.mark.parametrize(
    ("data", "formula"),
    [
        (DOUBT.example["data"], "size ~ diet + (1 | mouse)"),
        (drawn(shapes.animals), "y ~ diet + (1 | animal)"),
        (drawn(shapes.animals, each=15, restart=True), "y ~ diet + (1 | diet:animal)"),
        (
            drawn(shapes.animals, each=15, restart=True, formula="y ~ (1|animal) + factor(diet)"),
            "y ~ factor(diet) + (1 | diet:animal)",
        ),
        (drawn(shapes.pairs), "y ~ time + (1 | id)"),
        (drawn(shapes.pairs, times=3, dropout=0.15), "y ~ time + (1 | id)"),
        (drawn(shapes.classes), "y ~ method + (1 | pupil) + (1 | room)"),
    ],
)
def test_the_cure_is_written_out_and_answered(data, formula, ask):
    (fault,) = doubts(data)
    assert (fault.code, fault.pointer, formula_in(fault.detail)) == ("independence", "/data/formula", formula)
    assert "confirmed" not in ask({"data": data | {"formula": formula}})


def test_one_cure_has_the_group_and_its_slope():
    data = drawn(shapes.trials) | {"formula": "y ~ cue"}
    data["table"]["rat (no.)"] = data["table"].pop("id")
    (fault,) = doubts(data)
    assert formula_in(fault.detail) == "y ~ cue + (1 + cue | `rat (no.)`)"


def test_codes_values_and_row_order_give_the_same_doubt():
    data = drawn(shapes.animals)
    animal = np.array(data["table"]["animal"])
    codes = with_columns(data, animal=[None, *animal[1:].tolist()])
    words = with_columns(data, animal=["NA", *(f"m{99 - each}" for each in animal[1:])])
    order = np.random.default_rng(1).permutation(len(animal))
    shuffled = data | {"table": {name: [values[at] for at in order] for name, values in words["table"].items()}}
    assert doubts(codes) == doubts(words) == doubts(shuffled) != []


def test_columns_that_only_predict_the_outcome_are_not_groups():
    rng = np.random.default_rng(5)
    a, b = np.indices((2, 3, 20))[:2].reshape(2, -1)
    x, age = rng.normal(size=120), rng.integers(20, 35, 120)
    y = 3 * (a == b) + x**2 + age + rng.normal(size=120)
    data = {"type": "linear_model", "formula": "y ~ a + factor(b) + x", "table": {"notes": [[1]] * 120}}
    decile = stats.rankdata(x, "ordinal") // 12.01
    assert doubts(with_columns(data, y=y, a=a, b=b, x=x, age=age, cell=3 * a + b, decile=decile)) == []


def test_copies_of_one_measurement_are_to_be_removed():
    data = drawn(shapes.animals)
    (fault,) = doubts(with_columns(data, y=np.repeat(data["table"]["y"][::10], 10)))
    assert "keep one row for each" in fault.detail


def test_each_outcome_of_a_batch_is_judged_alone():
    request = request_for("evidence", {"data": drawn(shapes.animals), "confirm": ["independence"]})
    table = request.data.table
    unclustered = np.tile(np.arange(10.0), 12)
    outcomes = np.column_stack([unclustered, table.outcome, np.ones(120)])
    (fault,) = DOUBT.find(request.data.replace(table=table._replace(outcome=outcomes)), request)
    assert fault.where.tolist() == [False, True, False]


def test_repeated_labels_in_a_meta_analysis():
    (fault,) = doubts(drawn(shapes.papers))
    assert (fault.code, fault.pointer) == ("independence", "/data/studies/1/label")
    unlabelled = [{"estimate": 0.1, "se": 0.2}, {"estimate": -0.3, "se": 0.1}]
    assert doubts({"type": "meta_analysis", "measure": "smd", "studies": unlabelled}) == []


def test_the_f_test_is_that_of_a_one_way_anova():
    codes = np.repeat(np.arange(5), [3, 8, 2, 6, 4])
    y = np.random.default_rng(2).normal(size=(23, 1))
    frame = Frame(23, {"g": Factor(codes, "abcde")})
    total, error = (residual_squares(frame, terms, y) for terms in ([], [Term((), ("g",))]))
    expected = stats.f_oneway(*(y[codes == each, 0] for each in range(5))).pvalue
    assert p_value(total.less(error), error)[0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_residuals_agree_with_dense_least_squares(seed):
    rng = np.random.default_rng(seed)
    sizes = {"a": 3, "id": 14, "item": 5}
    codes = {name: rng.permutation(np.arange(90) % size) for name, size in sizes.items()}
    x, y = rng.normal(size=90), rng.normal(size=(90, 2))
    frame = Frame(90, {name: Factor(codes[name], [""] * size) for name, size in sizes.items()}, {"x": x + 1000})
    terms = [Term(("a",)), Term(("x",)), Term((), ("id",)), Term(("a",), ("id",)), Term(("x",), ("id",))]
    terms += [Term((), ("item",)), Term(("x",), ("item",))]
    a, subject, item = (np.eye(size)[codes[name]].T for name, size in sizes.items())
    products = itertools.chain(itertools.product(subject, [*a, x]), itertools.product(item, [1, x]))
    design = np.column_stack([left * right for left, right in products])
    residuals = y - design @ np.linalg.lstsq(design, y, rcond=None)[0]
    found = residual_squares(frame, terms, y)
    assert found.df == 90 - np.linalg.matrix_rank(design)
    assert found.sums == pytest.approx((residuals**2).sum(axis=0) / (90 * y.var(axis=0)), rel=1e-6)
