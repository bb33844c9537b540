"""Results found in a text. The passages are made up, in the styles of different journals."""

import io
import json
import re

import pytest

from schemas.analyses.batch import TableOptions
from schemas.wire.codec import TooLargeError
from schemas.wire.formats import Format
from schemas.wire.loading import load
from service.analyses.batch.answer import answered, write_answer
from service.analyses.batch.found import MAX_TEXT_BYTES, found_table, read_text
from service.analyses.batch.plan import Plan

# Each passage comes with its rows: a part of the `text`, and a part of the `read_as` or, after a !, of the `problem`.
APA = """Results

Table 1 shows the means for the 2019 sample (N = 60). A paired-samples t test showed that recall was higher after
sleep (M = 14.2, SD = 3.1) than after waking (M = 12.6, SE = 0.7), t(23) = 2.45, p = .022, d = 0.50, 95% CI [0.07,
0.92]. Speed differed too, t(38) = 3.10, p = .004, as in Smith et al. (2011). A between-subjects ANOVA found an effect
of dose, F(2, 57) = 5.20, p = .008, ηp² = .15. No other effect was reliable, Fs < 1, ps > .40. Recall rose with age,
r(58) = .31, p = .016, and dropout depended on the group, χ²(2, N = 180) = 9.40, p = .009, V = .23. Anxiety predicted
errors, b = 0.42, SE = 0.15, t(56) = 2.80, p = .007. Ratings were skewed (see Figure 2), U = 310.5, z = −2.07,
p = .038, r = .27. Welch's test agreed, t(41.3) = 2.20, p = .033."""
APA_ROWS = [
    ("t(23) = 2.45", "paired, 24"),
    ("t(38) = 3.10", "paired, 39"),
    ("t(38) = 3.10", "20 and 20"),
    ("F(2, 57) = 5.20", "between"),
    ("Fs < 1", "!"),
    ("r(58) = .31", "correlation"),
    ("9.40", "180 observations"),
    ("b = 0.42", "!coefficient"),
    ("U = 310.5", "!rank"),
    ("t(41.3)", "!unequal variances"),
]
MEDICAL = """Between March 2015 and June 2018, 4744 patients underwent randomization (Fig. 1). The median age was 66
years (interquartile range, 58 to 73), and the median stay was 6 (4–9) days. The primary outcome occurred in 386 of
2373 patients (16.3%) and in 502 of 2371 (21.2%) (hazard ratio, 0.74; 95% confidence interval [CI], 0.65 to 0.85;
P<0.001). Readmission was less common (OR 0·81, 95% CI 0·70–0·94; p=0·005), as was stroke (RR 0.66 [0.45–0.97]).
The mean difference in pressure was −3.2 mm Hg (95% CI, −4.6 to −1.8; P<0.001). Each additional year of age raised
the risk (HR 1.03, 95% CI 1.01–1.05). Survival curves differed (log-rank χ²(1) = 11.2, P=0.001). Bleeding was no
more common (OR = 1.10, P=0.52; Table 3)."""
MEDICAL_ROWS = [
    ("hazard ratio, 0.74", "estimate"),
    ("OR 0.81", "estimate"),
    ("RR 0.66", "estimate"),
    ("-3.2 mm Hg", "!`estimate`"),
    ("HR 1.03", "!step"),
    ("11.2", "!independent counts"),
    ("OR = 1.10", "!No interval"),
]
NATURE = """Stimulation at t = 0 increased freezing (Fig. 2b; t11 = 3.42, P = 0.0057, two-tailed paired t-test), whereas
knockouts froze less than controls (unpaired t-test, t = 2.61, d.f. = 22, P = 0.016, n = 10 and 14; Extended Data
Fig. 4a). Firing depended on the session (one-way repeated-measures ANOVA, F3,33 = 6.81, P = 0.0011). Activity peaked
at x = −42, y = 18, z = 24 and tracked learning (Pearson's r = 0.58, n = 24 mice, P = 0.003). Spine density was lower
(P = 0.012, U = 31, Mann–Whitney test) and varied by layer (Kruskal–Wallis H(3) = 12.4, P = 0.006). Slices were kept
at T = 32 °C for t = 2.5 h, as in ref. 14."""
NATURE_ROWS = [
    ("t11 = 3.42", "paired, 12"),
    ("t = 2.61", "10 and 14"),
    ("F3,33 = 6.81", "within"),
    ("r = 0.58", "24"),
    ("U = 31", "!rank"),
    ("H(3) = 12.4", "!rank"),
]
ECOLOGY = """We recorded 1,204 individuals of 37 species in 2016–2018 (Table S2). Richness differed among habitats
(F2,45 = 7.93, P = 0.001) but not between years (F1,46 = 0.42, P = 0.52). Nest success depended on cover (G² = 8.12,
df = 2, N = 143, P = 0.017). Mass declined with elevation (slope = −0.031 ± 0.009, P = 0.001), and was correlated with
wing length (rs = 0.44, n = 52, P = 0.001). Males were heavier (Welch's t = 2.90, df = 31, P = 0.007). Grazing
improved the model (Wald χ² = 6.3, df = 1, P = 0.012). Clutches were larger in burnt plots (W = 412, P = 0.03), and
their distributions differed (Kolmogorov–Smirnov D = 0.31, P = 0.02)."""
ECOLOGY_ROWS = [
    ("F2,45 = 7.93", "between"),
    ("F1,46 = 0.42", "paired, 47"),
    ("F1,46 = 0.42", "24 and 24"),
    ("G2 = 8.12", "143 observations"),
    ("slope = -0.031", "!coefficient"),
    ("rs = 0.44", "!rank"),
    ("t = 2.90", "!unequal variances"),
    ("6.3", "!independent counts"),
    ("W = 412", "!rank"),
    ("D = 0.31", "!not weighed"),
]
ECONOMICS = """Column (3) of Table 4 reports our estimates for 1990–2007, following Card (1995). The programme raises
earnings by 0.042 (s.e. = 0.011), which is significant at the 1% level. The coefficient of 0.12 (t = 2.31) on tenure
is smaller than in year t − 1. The first-stage F-statistic is 23.4, above the usual threshold of 10. The placebo has a
t-statistic of 0.84. In the experiment, offers were higher under disclosure (z = 2.54, N = 120, p = 0.011). Hansen's
test does not reject (J = 3.1, p = 0.38), and the R² = 0.27 is stable."""
ECONOMICS_ROWS = [
    ("0.042 (s.e. = 0.011)", "!`estimate`"),
    ("coefficient of 0.12", "!coefficient"),
    ("F-statistic is 23.4", "!"),
    ("t-statistic of 0.84", "!"),
    ("z = 2.54", "paired, 120"),
    ("z = 2.54", "60 and 60"),
    ("J = 3.1", "!not weighed"),
]
SECTIONS = {
    "APA": (APA, APA_ROWS),
    "medical": (MEDICAL, MEDICAL_ROWS),
    "Nature": (NATURE, NATURE_ROWS),
    "ecology": (ECOLOGY, ECOLOGY_ROWS),
    "economics": (ECONOMICS, ECONOMICS_ROWS),
}


def options_of(**fields):
    return load(TableOptions, {"type": "reported", "set": fields})


def found(text, **fields):
    options, sink = options_of(**fields), io.BytesIO()
    table = found_table(text, options)
    plan, block = Plan.of(options, table.first), table.whole()
    write_answer(sink, Format.JSON, table.dialect, plan, [answered(plan, block, plan.read(block))])
    return json.loads(sink.getvalue())["rows"]


def check(rows, expected):
    assert len(rows) == len(expected), [row["text"] for row in rows]
    for row, (text, outcome) in zip(rows, expected, strict=True):
        assert text in row["text"]
        assert outcome.lstrip("!") in (row["problem" if outcome[0] == "!" else "read_as"] or "\0"), row
        assert (row["log_bayes_factor"] is None) == (outcome[0] == "!"), row


@pytest.mark.parametrize("style", SECTIONS)
def test_every_statistic_is_found_and_nothing_else(style):
    text, expected = SECTIONS[style]
    check(found(text), expected)


@pytest.mark.parametrize("style", SECTIONS)
def test_a_line_may_break_at_any_space(style, rng):
    text = SECTIONS[style][0]
    broken = re.sub(" ", lambda _: rng.choice([" ", "\n", " \r\n"]), text)
    assert found(broken) == found(text)


def test_rows_are_weighed_as_their_summaries_are(ask):
    rows = found("Speed differed, t(38) = 3.10, p = .004. See Table 2 (N = 60).")
    assert {row["sentence"] for row in rows} == {"Speed differed, t(38) = 3.10, p = .004."}
    for row, sizes in zip(rows, [{"n1": 39}, {"n1": 20, "n2": 20}], strict=True):
        alone = ask({"data": {"type": "t_test", "t": 3.1, **sizes}})["comparisons"][0]
        assert row["log_bayes_factor"] == pytest.approx(alone["log_bayes_factor"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nothing is in Table 2 (N = 60, p = .04).", []),
        ("It differed, t(38) = 1.1, p = .002.", [("t(38)", "!check_p")]),
        ("An un-\npaired t test gave t(38) ¼ 2.1.", [("t(38) = 2.1", "20 and 20")]),
        ("It differed, t(38) = 2.\n85, p = .007.", [("2. 85", "!broken")]),
        ("It differed, t(38) = 2.8\n5, p = .007.", [("2.8 5", "!broken")]),
        ("It differed, t(38) 2.85, p = .007.", [("2.85", "!No statistic")]),
        ("They rose, t(38) = 2.1 and 3.4.", [("3.4", "!more than one")]),
        ("They rose, F(2, 58) = 5.2, 3.1, and 4.4.", [("3.1", "!more than one")]),
        ("A regression showed an effect of age, t(96) = 2.9.", [("t(96)", "!fitted model")]),
        ("Finteraction(1, 38) = 4.4, and χ² diff(1) = 4.1.", [("4.4", "!label"), ("4.1", "!label")]),
        ("t(38) = 2.1, p = .04, N = 40, r = .32, p = .05, N = 40.", [("t(38)", "20 and 20"), ("r = .32", "40 pairs")]),
        ("It differed, z = 2.1, n = 10 and 14.", [("z = 2.1", "10 and 14")]),
        (
            "They were 1.21 (95% CI: 0.98, 1.49), 1.44 (1.17, 1.77) and 1.90 (1.55, 2.33).",
            [("1.21", "!estimate"), ("1.44", "!name"), ("1.90 (1.55", "!name")],
        ),
        ("It rose, r = .5, n = 10 and 14.", [("r = .5", "!sizes of groups")]),
        ("It differed, t(38) = 2.1, N = 40.", [("t(38)", "20 and 20")]),
        ("Spearman's were r(38) = .31 and r(38) = .40.", [(".31", "!Pearson"), (".40", "!Pearson")]),
        ("HR 0.74 (0.60-0.91) for death, and 0.81 (0.70-0.94) for stroke.", [("0.74", "estimate"), ("0.81", "!name")]),
        (
            "A paired t test gave t(9) = 2.4, and the sexes differed, t(18) = 2.2.",
            [("t(9)", "paired"), ("t(18)", "paired"), ("t(18)", "10 and 10")],
        ),
        (
            "(P = 0.005, t = 3.2, df = 18, N = 20; P = 0.43, t = 0.8, df = 18, N = 19)",
            [("P = 0.005, t = 3.2", "10 and 10"), ("P = 0.43, t = 0.8", "19")],
        ),
    ],
)
def test_a_sentence(text, expected):
    check(found(text), expected)


def test_a_set_design_gives_one_reading():
    rows = found("It differed, t(38) = 2.1. A paired t test gave t(9) = 2.4.", design="between")
    check(rows, [("t(38)", "20 and 20"), ("t(9)", "!another design")])


def test_a_text_with_no_full_stop_is_not_repeated_in_every_row():
    text = "it rose, r(38) = .31, p = .05, and " * 300
    assert sum(len(row["sentence"]) for row in found(text)) <= len(text)


def test_a_file_is_decoded_and_limited():
    assert read_text(io.BytesIO("χ²(2) = 9".encode("utf-16")), options_of()) == "χ²(2) = 9"
    with pytest.raises(TooLargeError):
        read_text(io.BytesIO(b" " * (MAX_TEXT_BYTES + 1)), options_of())
    with pytest.raises(TooLargeError):
        found(" " * (MAX_TEXT_BYTES + 1))
