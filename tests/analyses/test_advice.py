"""What an answer or a refusal tells the user to believe or to do is true."""

import pytest

from schemas.data.regression.anova import AnovaData
from service.handlers.regression.anova import AnovaModel

T = {"type": "t_test", "t": 2, "n1": 20, "n2": 20}


@pytest.mark.parametrize(
    ("analysis", "body", "pointer", "words"),
    [
        ("posterior", {"data": {"type": "f_test"}}, "/data/type", "`f_test` data cannot give a posterior"),
        ("posterior", {"data": {"type": "multinomial"}}, "/data/type", "`multinomial` data cannot give a posterior"),
        ("design", {"study": {"type": "mann_whitney"}}, "/study/type", "cannot give predictions or a design"),
        ("study", {"data": {"type": "f_test"}}, "/data/type", "cannot give a study to plan"),
        ("batch", {"type": "signed_rank", "rows": [{"x": 1}]}, "/type", "cannot be sent as a batch"),
        ("evidence", {"data": T, "given": {"type": "f_test"}}, "/given/type", "cannot be `given`"),
        ("evidence", {"data": {"type": "pooled", "studies": [{"type": "f_test"}]}}, "/data/studies/0/type", "pooled"),
    ],
)
def test_a_type_that_lacks_an_analysis_is_told_which_have_it(faults, analysis, body, pointer, words):
    detail = faults(body, analysis)[pointer]
    assert words in detail
    assert "t_test" in detail.partition("These types can:")[2]
    assert "Did you mean" not in detail


def test_a_mistyped_type_still_gets_a_guess(faults):
    assert "Did you mean 't_test'?" in faults({"data": {"type": "ttest"}}, "posterior")["/data/type"]


@pytest.mark.parametrize(("test", "is_advised"), [({}, False), ({"scale": 0.5}, False), ({"scale": 0.01}, True)])
def test_only_a_changed_scale_is_blamed_for_an_unresolved_integral(faults, monkeypatch, test, is_advised):
    monkeypatch.setattr(AnovaModel, "allowed_error", -1.0)
    data = next(iter(AnovaData.examples.values()))["data"]
    detail = faults({"data": data, "test": test})["/data/cells"]
    assert "many terms or levels" in detail
    assert ("nearer its default" in detail) is is_advised


@pytest.mark.parametrize("more", [{}, {"null_interval": [-0.02, 0.02]}])
@pytest.mark.parametrize(("scale", "last"), [(0.1, 0.3), (0.5, 1)])
def test_the_default_range_of_a_risk_difference_ends_by_one(ask, scale, last, more):
    counts = {"treatment_successes": 9, "treatment_trials": 20, "control_successes": 5, "control_trials": 20}
    data = {"type": "two_proportions", "measure": "risk_difference", **counts}
    answer = ask({"data": data, "test": {"scale": scale, **more}, "vary": {"points": 3}}, "robustness")
    assert answer["robustness"]["values"][-1] == pytest.approx(last)


def test_a_search_that_only_probes_does_not_claim_the_smallest(ask):
    plan = {
        "threshold": 3,
        "truths": [{"name": "large", "prior": {"type": "point", "value": 1.5}}],
        "target": {"truth": "large", "favors": "H1", "probability": 0.6},
    }
    arms = {"type": "two_proportions", "treatment_trials": 20, "control_trials": 20, "control_rate": 0.3}
    assert "the smallest size found" in ask({"study": arms, **plan}, "design")["summary"]
    assert "smaller" not in ask({"study": {"type": "t_test", "n1": 9, "n2": 9}, **plan}, "design")["summary"]
