"""Summaries, paragraphs and charts are fit to paste: they name the user's columns, and nothing of the API."""

import re

import numpy as np
import pytest

from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.evidence import EXAMPLES
from schemas.wire.faults import InvalidRequestError
from service.analyses.report import report_on
from service.analyses.run import answer_to, request_for
from service.doubts.review import DOUBTS
from service.reporting.charts.draw import _chart_of
from service.reporting.numbers import statistic_text
from service.reporting.report import DOUBTS_IN_WORDS

NOISE = np.random.default_rng(24).normal(size=(4, 48))
SLEPT = np.arange(48) % 2
TABLE = {
    "recall": (20 + 4 * SLEPT + 3 * NOISE[0]).tolist(),
    "condition": ["sleep" if each else "wake" for each in SLEPT],
    "dose": ["low", "low", "mid", "mid", "high", "high"] * 8,
    "age": (40 + 9 * NOISE[1]).tolist(),
    "speed": (7 - NOISE[1] + NOISE[2]).tolist(),
    "passed": ["yes" if each > 0.9 else "no" for each in 1.8 * SLEPT + NOISE[3]],
}


def of_table(kind, formula, test=None, **options):
    columns = {name: values for name, values in TABLE.items() if name in formula}
    return {"data": {"type": kind, "table": columns, "formula": formula, **options}, **({"test": test} if test else {})}


GROUPS = {"groups": ["sleep", "wake"]}
OWN = [
    {"name": "sceptic", "prior": {"type": "point", "value": 0}},
    {"name": "believer", "prior": {"type": "normal", "mean": 1 / 3, "sd": 2**-0.5}},
]
VARIANTS = {
    "two groups": of_table("t_test", "recall ~ condition", **GROUPS),
    "one-sided": of_table("t_test", "recall ~ condition", {"alternative": "greater"}, **GROUPS),
    "wrong side": of_table("t_test", "recall ~ condition", {"alternative": "less"}, **GROUPS),
    "raw interval": of_table("t_test", "recall ~ condition", {"null_interval": [-1, 1], "units": "raw"}, **GROUPS),
    "own": of_table("t_test", "recall ~ condition", **GROUPS) | {"hypotheses": OWN},
    "no difference": of_table("t_test", "age ~ condition", variances="unequal", **GROUPS),
    "one sample": of_table("t_test", "recall ~ 1", mu=20),
    "paired": of_table("t_test", "Pair(recall, speed) ~ 1"),
    "ranks": of_table("mann_whitney", "recall ~ condition", **GROUPS),
    "correlation": of_table("correlation", "~ age + speed"),
    "partial": of_table("correlation", "~ age + speed | recall", {"alternative": "less"}),
    "rank correlation": of_table("kendall", "~ age + speed", {"null_interval": [-0.1, 0.1]}),
    "contingency": of_table("contingency", "~ condition + passed", sampling="rows"),
    "binomial": of_table("binomial", "~ passed", {"alternative": "greater"}, success="yes"),
    "categories": of_table("multinomial", "~ dose"),
    "two proportions": of_table("two_proportions", "passed ~ condition", success="yes", **GROUPS),
    "arms": of_table("proportions", "passed ~ dose", success="yes"),
    "factorial": of_table("linear_model", "recall ~ condition * dose"),
    "slopes": of_table("linear_model", "speed ~ condition * age"),
    "pairs": of_table("linear_model", "recall ~ dose", {"pairs": "dose"}),
    "logistic": of_table("linear_model", "passed ~ condition", family="binomial", success="yes"),
    "equal means": {"data": {"type": "t_test", "x": [0.1, 0.2, 0.3, 0.7], "y": [0.3, 0.7, 0.2, 0.1], "paired": False}},
    "margin": EXAMPLES["Hazard ratio"] | {"test": {"null_interval": [0.8, 1.25], "units": "raw"}},
}


def as_one_look(document):
    return {"looks": [document["data"]]} | {key: value for key, value in document.items() if key != "data"}


CASES = [
    *(("sequential", title, as_one_look(each)) for title, each in (EXAMPLES | VARIANTS).items()),
    *((name, title, each) for name, point in ENDPOINTS.items() for title, each in point.request.examples.items()),
    *((name, title, each) for name in ("posterior", "robustness") for title, each in EXAMPLES.items()),
    *((name, title, each) for name in ("evidence", "posterior", "robustness") for title, each in VARIANTS.items()),
]
UNFIT = {
    "a field, a tag or a code": r"[a-z]_[a-z]|`|\bof type\b|\b(n|sd|mean|df)[12]\b|\b(None|nan|undefined|inf)\b",
    "JSON": r'[{}]|\["|":',
    "an unrounded number": r"\.0*[1-9]\d{4}|\de-1[2-9]\b|1e100",
    "a default hypothesis's label": r"\bH[01]\b|\bstated:|\bthe truth\b",
}


def texts_in(spec):
    """Titles, labels and legend entries, which are all that a chart shows as text."""
    if isinstance(spec, dict):
        for key, value in spec.items():
            if key in ("title", "subtitle", "text", "row", "name") and not isinstance(value, dict):
                yield from map(str, value if isinstance(value, list) else [value or ""])
            else:
                yield from texts_in(value)
    elif isinstance(spec, list | tuple):
        for each in spec:
            yield from texts_in(each)


def paragraph(document, analysis="evidence"):
    request = request_for(analysis, document)
    return report_on(analysis, request, answer_to(analysis, request))


@pytest.mark.parametrize(
    ("analysis", "document"), [pytest.param(name, each, id=f"{name}: {title}") for name, title, each in CASES]
)
def test_no_text_shows_the_api_or_an_unrounded_number(analysis, document):
    try:
        request = request_for(analysis, document)
        answer = answer_to(analysis, request)
    except InvalidRequestError:
        # Some types have no parameter, some priors no scale, and some data cannot grow look by look.
        assert analysis in ("posterior", "robustness", "sequential")
        return
    title, panels, subtitle = _chart_of(answer, None)
    texts = {answer.summary, report_on(analysis, request, answer), title, subtitle or "", *texts_in(panels)}
    found = [(kind, text) for text in texts for kind, pattern in UNFIT.items() if re.search(pattern, text)]
    assert found == []


def test_a_paragraph_has_the_data_then_the_finding_then_the_priors():
    sleep, wake = (np.array(TABLE["recall"])[each == SLEPT] for each in (1, 0))
    parts = [
        "values of recall in two independent groups, sleep (n = 24) and wake (n = 24)",
        f"{sleep.mean():.2f} (SD {sleep.std(ddof=1):.2f}) and {wake.mean():.2f} (SD {wake.std(ddof=1):.2f})",
        "with a difference in recall between sleep and wake as with no difference",
        "the mean of recall was higher for sleep than for wake",
        "the effect size (sleep minus wake) has a median",
        "Cauchy (location 0, scale 0.707)",
        "bayes-evidence",
    ]
    assert re.search(".*".join(map(re.escape, parts)), paragraph(VARIANTS["two groups"]))


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("one-sided", r"In a one-sided test, .* with higher recall for sleep than for wake as with no difference"),
        ("wrong side", r"with no difference as with lower recall for sleep than for wake"),
        ("raw interval", r"with an interval null, .* mean difference outside -1 to 1 in recall for sleep against wake"),
        ("margin", r"with an interval null, .* a ratio between 0.8 and 1.25"),
        ("one sample", r"with a mean other than 20 for recall as with a mean of 20"),
        ("wrong side", r"does not rule out an effect in the other direction"),
        ("one sample", r"the mean was above 20"),
        ("slopes", r"for condition × age \(sleep against wake, per unit of age\)"),
        ("logistic", r"it occurred in 4 of 24 \(16.7%\) for wake and 20 of 24"),
        ("own", r"under believer as under sceptic"),
        ("correlation", r"higher age went with lower speed"),
        ("two proportions", r"the rate of passed = yes was higher for sleep than for wake"),
        ("logistic", r"the odds of passed = yes were (higher for sleep than for wake|lower for wake than for sleep)"),
    ],
)
def test_the_question_is_put_in_the_users_terms(variant, words):
    assert re.search(words, paragraph(VARIANTS[variant]))


def test_the_direction_follows_the_data_and_not_the_order_of_the_groups():
    text = paragraph(of_table("t_test", "recall ~ condition", groups=["wake", "sleep"]))
    assert "recall was lower for wake than for sleep" in text


@pytest.mark.parametrize("document", [VARIANTS["no difference"], VARIANTS["wrong side"], EXAMPLES["A/B test"]])
def test_weak_or_contrary_evidence_claims_no_direction(document):
    """The A/B test's interval excludes 0, but its Bayes factor is only 1.6."""
    assert "indicates" not in paragraph(document)


def test_a_factorial_report_has_cell_means_and_each_interaction_once():
    document = EXAMPLES["ANOVA"]
    text = paragraph(document)
    assert "10.10 (SD 3.20) for placebo/no; 11.40 (SD 2.90) for placebo/yes" in text
    weights = {"active:yes": 1, "active:no": -1, "placebo:yes": -1, "placebo:no": 1}
    asked = document | {"contrasts": [{"name": "both", "term": "drug:therapy", "weights": weights}]}
    (found,) = answer_to("posterior", request_for("posterior", asked)).contrasts
    assert "The interaction is {:.2f} ({:.2f} to {:.2f}) for".format(found.median, *found.interval) in text


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (
            [[12, 5], [7, 16]],
            "V was 0.397, and the odds ratio of the first column, for row 1 against row 2, "
            "was 5.5 (95% confidence interval 1.4 to 21.6)",
        ),
        ([[9, 0], [4, 6]], "was 27.4 (95% confidence interval 1.3 to 601.6, with 1/2 added to each cell)"),
        ([[10, 0, 4, 9], [3, 0, 12, 5], [6, 0, 6, 20]], "V was 0.339."),
    ],
)
def test_a_contingency_table_has_the_effect_sizes_that_r_gives(table, words):
    """From `chisq.test(correct = FALSE)` and metafor's `escalc("OR")`."""
    assert words in paragraph({"data": {"type": "contingency", "table": table, "sampling": "joint"}})


def test_t_is_measured_from_a_null_value_in_raw_units():
    data = {"type": "t_test", "mean1": 104, "sd1": 16, "n1": 64}
    assert "t(63) = 2 against a value of 100." in paragraph({"data": data, "test": {"null_value": 100, "units": "raw"}})


@pytest.mark.parametrize(("value", "text"), [(-4e-16, "0"), (2.34567, "2.35"), (0.99962, "0.9996"), (1 - 1e-15, "1")])
def test_a_computed_statistic_has_three_digits(value, text):
    assert statistic_text(value) == text


def test_every_doubt_has_words():
    assert DOUBTS_IN_WORDS.keys() == DOUBTS.keys()
    text = paragraph(DOUBTS["missing_code"].example | {"confirm": ["missing_code"]})
    assert "asked whether an extreme value was a code for missing data, and we confirmed" in text
