"""Results as papers report them: texts, and a p in place of a t."""

import pytest
from scipy import stats

T = {"type": "t_test", "t": 2.1, "n1": 20, "n2": 20}
F = {"type": "f_test", "f": 5.2, "df1": 2, "df2": 58, "design": "between"}
R = {"type": "correlation", "r": 0.31, "n": 40}
CHI = {"type": "chi_square", "chi_square": 9.4, "df": 2, "n": 180}
RATIO = {"type": "estimate", "ratio": 0.74, "ci_lower": 0.6, "ci_upper": 0.91, "ci_level": 0.95}
MINUS = "\N{MINUS SIGN}"

SPELLINGS = [
    *(
        (text, T)
        for text in (
            "t(38)=2.1",
            "T38 = 2.1",
            "t(38) ¼ 2.1, p ¼ .042",
            "z = 2.1, N = 40, p = .036",
            "T1 = 3.2, G2 = 4.1, t(38) = 2.1",
            "t38 = 2.10, p < .05",
            "t₃₈ = 2.1",
            "t [38] = 2,10; p = 0,042",
            "*t*(38) = 2.1, *p* = .042*",
            "<i>t</i><sub>38</sub> = 2.1",
            "$t_{38} = 2.1$",
            "t = 2.1, df = 38, p-value = 0.04241",
            "t = 2.1, N = 40",
            "t(38) = 2.1, p = .021, one-tailed",
            "t(38) = 2.1, p = 4.2 × 10⁻²",
            "They differed (M = 3.1, SD = 1), t(38) = 2.1, p = .042, d = 0.66, 95% CI [0.02, 1.30].",
            "t(38) = 2.1, r = .32",
            "t(38) = 2.1 95% CI [0.02, 1.30], p = .04 2-tailed. 12 withdrew.",
            "unpaired t(38) = 2.1",
            "Group A = 3.1, Group B = 2.4; independent-samples t(38) = 2.1",
        )
    ),
    (f"t(38)\N{NO-BREAK SPACE}= {MINUS}2.1", T | {"t": -2.1}),
    ("F(1, 38) = 4.41", T | {"sign_known": False}),
    *((text, F) for text in ("F(2,58)=5.2", "F2,58 = 5.20, P=.008", "F (2; 58) = 5.2, MSE = 3, ηp² = .15, f = .42")),
    ("F(2, 1,058) = 5.2", F | {"df2": 1058}),
    ("F(2,158) = 5.2", F | {"df2": 158}),
    *((text, R) for text in ("r(38) = .31, p = .05", "r = 0.31, N = 40", "r(n = 40) = .31", "r(38) = .31, r² = .1")),
    *(
        (text, CHI)
        for text in (
            "χ²(2, N = 180) = 9.4",
            "G²(2, N = 180) = 9.4",
            "G2 = 9.4, df = 2, N = 180",
            "X2(2, n=180) = 9.40, p = .009, V = .23",
            "chi-square(2) = 9.4, N = 180",
            "X-squared = 9.4, df = 2, N = 180",
        )
    ),
    ("χ2(2, N = 1,180) = 9.4", CHI | {"n": 1180}),
    *(
        (text, RATIO)
        for text in (
            "HR 0.74 (95% CI 0.60 to 0.91)",
            "hazard ratio for death, 0.74; 95% confidence interval [CI], 0.60 to 0.91; P=0.004",
            "OR = 0.74, 95% CI [0.60, 0.91], z = -2.83",
            "RR 0·74 (0·60–0·91)",
            "aOR=.74, 95%CI: .60-.91",
        )
    ),
    ("OR 0.74, 90% [0.60, 0.91]", RATIO | {"ci_level": 0.9}),
    ("Fewer died (12% against 15%; HR 0.74 [0.60-0.91])", RATIO),
    ("HR (90% CI): 0.74 (0.60-0.91)", RATIO | {"ci_level": 0.9}),
]
REFUSED = [
    ("not reported", "No statistic"),
    ("p = .04", "No statistic"),
    ("t(1, 38) = 2.1", "No statistic"),
    ("t(38) = 2.1.3", "No statistic"),
    ("R(38) = .31", "No statistic"),
    ("r2 = .31, N = 40", "No statistic"),
    ("rs(38) = .31", "No statistic"),
    ("HR 0.74", "No statistic"),
    ("t(38) = 2,100", "decimals or thousands"),
    ("F(2, 58) < 1", "bound"),
    ("F(1, 58) = -1", "negative"),
    ("t(38) = 2.1 and t(38) = 0.3", "more than one"),
    ("U = 210, r = .3, N = 49", "more than one"),
    ("z = 2.1", "number of subjects"),
    ("z = 2.1, df = 38", "no degrees"),
    ("Wilcoxon z = 2.1, N = 40", "compare means"),
    ("z = 2.1, N = 40, p = .042", "check_p"),
    ("t(38) = 2¼", "No statistic"),
    ("χ²(24, N = 300) = 41.2, CFI = .97", "independent counts"),
    ("t(38) = 2.1 and 3.4", "more than one"),
    *((f"t(38) = {value}", "broken") for value in ("2. 1", "2 .85", "2 . 85", "2.8 5", "2, 85", "1 2.5", "2 ,85")),
    *((text, "broken") for text in ("t = 2.1, df = 3 8", "r = .31, N = 1 20", "t38 = 2 .1", "t(38) = 2.1, p = .0 4")),
    ("HR 0.74 (95% CI 0.60 to 0.9 1)", "broken"),
    *((f"{name} χ²(2, N = 30) = 9.4", "independent counts") for name in ("Friedman's", "Kruskal–Wallis", "McNemar")),
    ("F(1, 54) = 4.4, N = 60", "larger design"),
    ("t = 2.1, n = 20 per group", "sizes of groups"),
    ("t(38) = 2.1, n1 = 10, n2 = 30", "sizes of groups"),
    ("Welch's t(31) = 2.1", "unequal variances"),
    ("log OR = 0.5 (95% CI 0.4 to 0.6)", "log of a ratio"),
    ("Spearman's r(38) = .31", "Pearson"),
    ("r(36) = .31, N = 40", "partial"),
    ("r(38) = .31, controlling for age", "`controls`"),
    ("ICC: r = .31, N = 40", "Pearson"),
    ("β = .31, t(96) = 2.9", "coefficient"),
    ("b = -0.5, SE = 0.2, t(96) = -2.5", "coefficient"),
    ("Yuen's t(22) = 2.1", "trimmed"),
    ("Paired t(38) = 2.1", "speaks of the same subjects"),
    ("a dependent-samples test, t(38) = 2.1", "speaks of the same subjects"),
    ("repeated-measures ANOVA, F(2, 58) = 5.2", "speaks of the same subjects"),
    ("r(38) = 1.31", "`r`"),
    ("r = .31", "Add `n`"),
    ("χ²(2) = 9.4", "Add `n`"),
    ("t(31.4) = 2.1", "Welch"),
    ("F(1.6, 46.4) = 5.2", "sphericity"),
    ("F(2, 58) = 5.2, N = 30", "N does not fit"),
    ("HR 0.9 (95% CI 0.60 to 0.91)", "middle"),
    ("t(38) = 1.1, p = .002", "check_p"),
    ("t(38) = 1.1, p < .05", "check_p"),
    ("F(2, 58) = 5.2, p = .004", "check_p"),
    ("HR 0.74 (95% CI 0.60 to 0.91), p = .4", "check_p"),
    ("t(38) = 2.1" + " " * 500 + ".", "500"),
]


def reported(text, design="between", **more):
    return {"type": "reported", "text": text, "design": design, **more}


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def batch(ask, texts, **options):
    return ask(
        {"type": "reported", "rows": [{"text": text} for text in texts], "set": {"design": "between"}, **options},
        "batch",
    )


@pytest.mark.parametrize(("text", "data"), SPELLINGS)
def test_a_spelling_is_read_into_its_type(ask, text, data):
    answer = ask({"data": reported(text)})
    assert {name: answer["data"][name] for name in data} == data
    assert log_factor(answer) == log_factor(ask({"data": data})) == log_factor(ask({"data": answer["data"]}))


@pytest.mark.parametrize(("text", "cure"), REFUSED)
def test_a_doubtful_text_is_refused(faults, text, cure):
    assert cure in "".join(faults({"data": reported(text)}).values())


def test_mixed_rows_are_answered_as_single_requests_are(ask):
    texts = [text for text, _ in SPELLINGS + REFUSED]
    rows = batch(ask, [*texts, None])["rows"]
    for row, (_, data) in zip(rows, SPELLINGS, strict=False):
        alone = ask({"data": data})
        assert (row["log_bayes_factor"], row["read_as"]) == (pytest.approx(log_factor(alone)), alone["read_as"])
    for row, (_, cure) in zip(rows[len(SPELLINGS) :], [*REFUSED, (None, "empty")], strict=True):
        assert cure in row["problem"]
        assert row["log_bayes_factor"] is None


def test_a_formatted_result_comes_back_the_same(ask, rng):
    for _ in range(15):
        df, effects, value = int(rng.integers(5, 5000)), int(rng.integers(2, 9)), rng.uniform(0.01, 6)
        r, shown = value / 7, round(value, 2)
        cases = {
            f"t({df}) = {-value:.2f}, p = {2 * stats.t.sf(value, df):.3f}": {"t": -shown, "df": df},
            f"F({effects}, {df}) = {value:.2f}, p = {stats.f.sf(value, effects, df):.2e}": {"f": shown, "df2": df},
            f"r({df}) = {r:.2f}, p = {2 * stats.beta.sf(r, df / 2, df / 2, -1, 2):.3f}": {
                "r": round(r, 2),
                "n": df + 2,
            },
            f"χ²({effects}, N = {df:,}) = {value:.2f}, p = {stats.chi2.sf(value, effects):.4f}": {
                "n": df,
                "df": effects,
            },
        }
        for text, fields in cases.items():
            assert ask({"data": reported(text)})["data"].items() >= fields.items()


@pytest.mark.parametrize("data", [T, F, CHI])
def test_the_statistic_in_a_report_reads_back(ask, client, data):
    sentence = client.post("/v1/evidence?format=report", json={"data": data}).text.split(". ")[0]
    assert log_factor(ask({"data": reported(sentence)})) == log_factor(ask({"data": data}))


def test_a_design_is_never_guessed(ask, faults):
    for text in ("t(38) = 2.1", "F(1, 38) = 4.4", "F(2, 58) = 5.2"):
        assert list(faults({"data": reported(text, None)})) == ["/data/design"]
    cases = [("t(38) = 2.1", 40, "two_groups"), ("F(2, 58) = 5", 61, "between"), ("F(2, 58) = 5", 30, "within")]
    rows = ask({"type": "reported", "rows": [{"text": text, "n": n} for text, n, _ in cases]}, "batch")["rows"]
    for row, (text, n, design) in zip(rows, cases, strict=True):
        assert ask({"data": reported(text, None, n=n)})["data"]["design"] == design
        assert design in row["read_as"]
    assert ask({"data": reported("t(38) = 2.1", None, n1=10, n2=30)})["read_as"] == "t_test, two_groups, 10 and 30"
    assert ask({"data": reported("t(38) = 2.1, p = .3", check_p=False)})["data"]["t"] == 2.1


def test_an_option_that_does_not_fit_a_row_is_its_problem(ask):
    texts = ["t(38) = 2.1", "F(1, 38) = 4.41", "F(2, 58) = 5.2", "HR 0.74 (0.60-0.91)"]
    test = {"alternative": "greater"}
    rows = batch(ask, texts, test=test)["rows"]
    assert [row["problem"] and "`alternative`" in row["problem"] for row in rows] == [None, True, True, None]
    assert rows[0]["log_bayes_factor"] == pytest.approx(log_factor(ask({"data": T, "test": test})))
    rows = batch(ask, texts, test={"scale": "wide"})["rows"]
    assert [row["problem"] is None for row in rows] == [True, True, True, False]
    assert rows[2]["log_bayes_factor"] == pytest.approx(log_factor(ask({"data": F, "test": {"scale": "wide"}})))
    own = [{"name": name, "prior": {"type": "point", "value": at}} for name, at in (("none", 0), ("some", 0.5))]
    assert [row["favors"] for row in batch(ask, texts, hypotheses=own)["rows"]] == ["some", None, None, "none"]


def test_a_text_has_the_analyses_of_its_type(ask, faults):
    for analysis in ("posterior", "robustness"):
        text = ask({"data": reported("r(38) = .31"), "test": {"alternative": "less"}}, analysis)
        assert text == ask({"data": R, "test": {"alternative": "less"}}, analysis)
    assert ask({"looks": [reported("F(2, 28) = 1"), reported("F(2, 58) = 5.2")]}, "sequential") == ask(
        {"looks": [F | {"f": 1, "df2": 28}, F]}, "sequential"
    )
    text = reported("t(38) = 2.1")
    assert log_factor(ask({"data": text, "given": text})) == log_factor(ask({"data": T, "given": T}))
    assert "f_test" in faults({"data": reported("F(2, 58) = 5.2")}, "posterior")["/data"]
    assert list(faults({"data": reported("F(2, 58) = 5.2"), "test": {"alternative": "less"}})) == ["/test/alternative"]


@pytest.mark.parametrize("data", [reported("F(1, 38) = 4.41"), {"type": "t_test", "p": 0.04, "n1": 20}])
def test_a_question_about_direction_needs_a_sign(ask, faults, data):
    lopsided = {"alternative": "less"}, {"null_value": 0.2}, {"null_interval": [-0.1, 0.2]}
    for test in (*lopsided, {"prior": {"type": "normal", "mean": 0.3, "sd": 1}}):
        assert "no sign" in faults({"data": data, "test": test})[f"/test/{next(iter(test))}"]
    assert "/given" in faults({"data": data, "given": T})
    assert "/data/studies/1" in faults({"data": {"type": "pooled", "studies": [T, data]}})
    assert "/vary/field" in faults({"data": data, "vary": {"field": "location", "values": [1]}}, "robustness")
    even = {"null_interval": [-0.1, 0.1], "prior": {"type": "normal", "mean": 0, "sd": 1}}
    assert "sign unknown" in ask({"data": data, "test": even})["read_as"]


def test_a_p_stands_for_its_t_unless_the_table_has_one(ask, faults):
    p, expected = 2 * stats.t.sf(2.1, 38), pytest.approx(log_factor(ask({"data": T})))
    table = {"type": "t_test", "set": {"n1": 20, "n2": 20}}
    assert ask(table | {"rows": [{"p": p}]}, "batch")["rows"][0]["log_bayes_factor"] == expected
    both = ask(table | {"rows": [{"t": 2.1, "p": "<.05"}]}, "batch")
    assert (both["rows"][0]["log_bayes_factor"], both["columns"]["passed_through"]) == (expected, ["p"])
    assert "/test/alternative" in faults(table | {"rows": [{"p": p}], "test": {"alternative": "less"}}, "batch")


def test_the_words_of_a_text_must_fit_its_design(ask, faults):
    assert "speaks of separate groups" in faults({"data": reported("two-sample t(38) = 2.1", "paired")})["/data/text"]
    assert "speaks of the same" in faults({"data": reported("paired t(38) = 2.1, N = 40", None)})["/data/text"]
    assert ask({"data": reported("paired t(38) = 2.1", "within")})["read_as"] == "t_test, paired, 39 pairs"


NAMED = [
    ("A paired t test showed an effect, t(9) = 4.06", "t_test, paired, 10 pairs"),
    ("t-Test: Paired Two Sample for Means, t(9) = 4.06", "t_test, paired, 10 pairs"),
    ("An independent samples t test, t(38) = 2.1", "t_test, two_groups, 20 and 20"),
    ("An unpaired test, t = 2.1, N = 40", "t_test, two_groups, 20 and 20"),
    ("Scores differed between groups, F(1, 38) = 4.4", "t_test, two_groups, 20 and 20"),
    ("A one-sample t test, t(9) = 4.06", "t_test, one_sample"),
    ("A repeated-measures ANOVA, F(2, 58) = 5.2", "f_test, within"),
    ("A between-subjects ANOVA, F(2, 58) = 5.2", "f_test, between"),
]
UNNAMED = [
    "Tones paired with shocks were feared, t(38) = 2.1",
    "In one sample men scored higher, t(38) = 2.1",
    "It held in an independent sample, t(38) = 2.1",
    "A paired t test between groups, t(38) = 2.1",
    "A repeated-measures ANOVA showed an effect of group, F(1, 38) = 4.4",
    "A mixed ANOVA with a within-subjects factor, F(2, 58) = 5.2",
]


def test_the_words_of_a_text_settle_its_design(ask, faults):
    texts = [text for text, _ in NAMED] + UNNAMED
    rows = ask({"type": "reported", "rows": [{"text": text} for text in texts]}, "batch")["rows"]
    for row, (text, reading) in zip(rows, NAMED, strict=False):
        assert row["read_as"] == ask({"data": reported(text, None)})["read_as"]
        assert row["read_as"].startswith(reading)
    for row, text in zip(rows[len(NAMED) :], UNNAMED, strict=True):
        assert list(faults({"data": reported(text, None)})) == ["/data/design"]
        assert "`design`" in row["problem"]
        assert "within" in ask({"data": reported(text, "within")})["read_as"].replace("paired", "within")


def test_sizes_from_degrees_of_freedom_are_not_reported_as_facts(client, faults):
    report = client.post("/v1/evidence?format=report", json={"data": reported("F(1, 54) = 4.4")}).text
    assert "taken to be of 28 and 28" in report
    assert "Welch" not in faults({"data": reported("F(1, 54) = 4.4", n=60)})["/data/n"]


def test_a_profile_interval_may_be_off_centre(ask, faults):
    assert ask({"data": reported("OR 7.11 (95% CI 1.90 to 30.70)")})["data"]["ratio"] == 7.11
    assert "middle" in faults({"data": reported("OR 6.01 (95% CI 1.90 to 30.70)")})["/data/text"]
