"""Our log Bayes factors beside those of R's BayesFactor, from the same raw data.

Needs r-cran-bayesfactor and r-cran-jsonlite. Run: python -m benchmarks.agreement
"""

import json
import sys

from benchmarks.harness import Server, post, run_r, service
from service.doubts.review import DOUBTS

# BayesFactor's error is one standard error where it samples, and 0 or missing where it takes a form to be exact.
STANDARD_ERRORS = 4
ROUNDING = 1e-7


def ask(server: Server, analysis: str, request: dict) -> dict:
    """Every doubt is confirmed, since BayesFactor fits each model as it is given."""
    return json.loads(post(server.connect(), f"/v1/{analysis}", request | {"confirm": list(DOUBTS)}))


def ours(answer: dict, models: list[list[str]] | None) -> list[float]:
    if models is None:
        return [answer["comparisons"][0]["log_bayes_factor"]]

    def key(terms: list[str]) -> frozenset[frozenset[str]]:
        return frozenset(frozenset(term.split(":")) for term in terms)

    logs = {key(each["terms"]): each["log_marginal_likelihood"] for each in answer["hypotheses"]}
    return [logs[key(model)] for model in models]


def linear_models(server: Server) -> int:
    """Prints each gap in lmBF's standard errors, and returns how many data sets are apart."""
    apart = 0
    print(f"\n{'data set':28}{'log, gap':>12}{'its own error':>15}{'means, in se':>14}{'sds, in se':>12}")
    for case in run_r("linear_models.R"):
        hypotheses = [{"name": "H0", "terms": []}, {"name": "H1", "terms": case["terms"]}]
        answer = ask(server, "evidence", {"data": case["data"], "hypotheses": hypotheses})
        gap, error = abs(ours(answer, None)[0] - case["log"]), case["error"] or 0
        answer = ask(server, "posterior", {"data": case["data"]})
        effects = {(each["term"], each.get("level")): each for each in answer["effects"]}
        means, sds = (
            max(
                abs(effects[each["term"], each["level"]][field] - each[field]) / each["sd"] * each["draws"] ** 0.5
                for each in case["effects"]
            )
            for field in ("mean", "sd")
        )
        agrees = gap <= STANDARD_ERRORS * error + ROUNDING and max(means, sds) <= STANDARD_ERRORS
        apart += not agrees
        print(f"{case['name']:28}{gap:12.1e}{error:15.1e}{means:14.1f}{sds:12.1f}{'' if agrees else '  APART'}")
    return apart


def main() -> int:
    apart, from_tables = 0, []
    print(f"{'test':28}{'largest gap':>12}{'its own error':>15}")
    with service() as server:
        for case in run_r("agreement.R"):
            found = ours(ask(server, "evidence", case["request"]), case["models"])
            triples = zip(found, case["logs"], case["errors"], strict=True)
            gaps = [(abs(mine - theirs), error or 0) for mine, theirs, error in triples]
            agrees = all(gap <= STANDARD_ERRORS * error + ROUNDING for gap, error in gaps)
            apart += not agrees and "approximate" not in case["name"]
            print(f"{case['name']:28}{max(gaps)[0]:12.1e}{max(gaps)[1]:15.1e}{'' if agrees else '  APART'}")
            if "formula" in case["request"]["data"]:
                from_tables.append(max(gaps)[0])
        print(
            f"\nThe largest gap on {len(from_tables)} data sets sent as a table and a formula: {max(from_tables):.1e}"
        )
        apart += linear_models(server)
    return apart


if __name__ == "__main__":
    sys.exit(main())
