"""A meta-analysis from each form of study and from files, with the posterior of its heterogeneity."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

CORRELATIONS = [(0.24, 90), (0.31, 240), (0.05, 180), (0.47, 70)]
ESTIMATES = [(math.atanh(r), (n - 3) ** -0.5) for r, n in CORRELATIONS]


def meta(studies, measure="fisher_z"):
    return {"data": {"type": "meta_analysis", "measure": measure, "studies": studies}}


PLAIN = meta([{"estimate": estimate, "se": se} for estimate, se in ESTIMATES])


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


@pytest.fixture
def send(client):
    def send(header, row, more="", **query):
        rows = [
            row.format(at=at, r=r, n=n, z=z, se=se, v=se * se)
            for at, ((r, n), (z, se)) in enumerate(zip(CORRELATIONS, ESTIMATES, strict=True))
        ]
        query = {"type": "meta_analysis", "measure": "fisher_z"} | query
        body = "\n".join([header, *rows, more])
        return client.post("/v1/evidence", query_string=query, data=body, content_type="text/csv")

    return send


def test_a_difference_has_its_usual_variance(ask):
    [study] = ask(meta([{"d": 0.6, "n1": 10, "n2": 20}], "smd"), "posterior")["studies"]
    assert (study["label"], study["se"] ** 2) == ("Study 1", pytest.approx(0.156))
    assert study["interval"] == pytest.approx(stats.norm.interval(0.95, 0.6, 0.156**0.5))


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("r,n,label", '{r},{n},"Team {at}, et al."', "Team 0, et al."),
        (
            '"","study","author","year","ri","ni","yi","vi"',
            '"1",{at},"Team {at}",199{at},{r},{n},{z},{v}',
            "Team 0 1990",
        ),
        ("study,estimate,yi,sei,n", "{at},{r},{z},{se},45/50", "0"),
        ("studlab,TE,seTE,d,n1,n2", "S{at},{z},{se},1,20,20", "S0"),
        ("trial,estimate,se,r,n", "T{at},{z},{se},,", "T0"),
        ("yi,vi", "{z},{v}", None),
    ],
)
def test_tables_as_people_keep_them(ask, send, header, row, label):
    answer = send(header, row).json
    assert answer["data"]["studies"][0].get("label") == label
    assert log_factor(answer) == pytest.approx(log_factor(ask(PLAIN)), abs=1e-10)


def test_forms_that_differ_are_refused_with_a_cure_that_works(ask, send):
    table = "yi,vi,ri,ni", "{r},{v},{r},{n}"
    assert "column.r=ri&column.n=ni" in send(*table).json["errors"][0]["detail"]
    answer = send(*table, **{"column.r": "ri", "column.n": "ni"}).json
    assert log_factor(answer) == pytest.approx(log_factor(ask(PLAIN)), abs=1e-10)


@pytest.mark.parametrize("name", ["Total", "RE Model", "T5"])
def test_a_row_that_sums_up_is_no_study(send, name):
    estimates, errors = np.array(ESTIMATES).T
    pooled = f"{np.average(estimates, weights=errors**-2):.3f},{np.sum(errors**-2) ** -0.5:.3f}"
    table = "trial,estimate,se", "T{at},{z},{se}"
    assert send(*table, f"{name},{pooled}").json["errors"][0]["code"] == "total_row"
    assert send(*table, f"{name},0.4,0.1").status_code == 200


@pytest.mark.parametrize(
    ("study", "measure", "pointer"),
    [
        ({"r": 0.2, "n": 30}, "smd", "/data/measure"),
        ({"d": 0.2, "n1": 30, "n2": 30}, None, "/data/measure"),
        ({"d": 0.2, "n1": 30}, "smd", "/data/studies/0/n2"),
        ({"estimate": 0.2, "se": 0.1, "vi": 0.1}, "smd", "/data/studies/0/vi"),
    ],
)
def test_a_study_has_one_form_that_fits_the_measure(faults, study, measure, pointer):
    assert pointer in faults(meta([study], measure))


def test_heterogeneity_matches_a_grid(ask):
    answer = ask(PLAIN, "posterior")
    log_tau, mu = np.linspace(-7, 7, 1401), np.linspace(-3, 3, 1201)
    tau = np.exp(log_tau)
    likelihood = np.prod([stats.norm.pdf(z, mu, np.hypot(se, tau[:, None])) for z, se in ESTIMATES], axis=0)
    prior = stats.invgamma.pdf(tau, 1, scale=0.075) * tau
    null = likelihood[:, 600] * prior
    effect = integrate.trapezoid(likelihood * stats.cauchy.pdf(mu, 0, 2**0.5 / 4), mu) * prior
    by_name = {each["name"]: each for each in answer["posteriors"]}
    found = by_name["H0 random"]["heterogeneity"], by_name["H1 random"]["heterogeneity"], answer["heterogeneity"]
    for summary, density in zip(found, (null, effect, null + effect), strict=True):
        shares = integrate.cumulative_trapezoid(density, initial=0) / density.sum()
        quantiles = np.interp([0.5, 0.025, 0.975], shares, tau)
        assert [summary["median"], *summary["interval"]] == pytest.approx(quantiles, rel=2e-4)
        assert summary["mean"] == pytest.approx(np.average(tau, weights=density), rel=2e-4)
    assert answer["heterogeneity"]["probability"] == pytest.approx(ask(PLAIN)["inclusion"][1]["posterior_probability"])


def test_one_study_leaves_heterogeneity_no_sd(ask):
    found = ask(meta([{"yi": 0.3, "vi": 0.01}]), "posterior")["heterogeneity"]
    assert found["sd"] is None
    assert found["mean"] > found["median"]


def test_the_chart_is_a_forest_plot(client):
    studies = [{"label": f"Site <{n}>", "r": r, "n": n} for r, n in CORRELATIONS]
    chart = client.post("/v1/posterior?format=vega-lite", json=meta(studies)).text
    assert all(text in chart for text in ("Site <240>", "0.31 [", "Correlation"))
