"""Our log Bayes factors beside those of R's BayesFactor, from the same raw data.

Needs r-cran-bayesfactor and r-cran-jsonlite. Run: python -m benchmarks.agreement
"""

import json
import sys

from benchmarks.harness import post, run_r, service

# BayesFactor's error is one standard error where it samples, and 0 or missing where it takes a form to be exact.
STANDARD_ERRORS = 4
ROUNDING = 1e-7


def ours(answer: dict, models: list[list[str]] | None) -> list[float]:
    if models is None:
        return [answer["comparisons"][0]["log_bayes_factor"]]

    def key(terms: list[str]) -> frozenset[frozenset[str]]:
        return frozenset(frozenset(term.split(":")) for term in terms)

    logs = {key(each["terms"]): each["log_marginal_likelihood"] for each in answer["hypotheses"]}
    return [logs[key(model)] for model in models]


def main() -> int:
    apart = 0
    print(f"{'test':28}{'largest gap':>12}{'its own error':>15}")
    with service() as server:
        for case in run_r("agreement.R"):
            found = ours(json.loads(post(server.connect(), "/v1/evidence", case["request"])), case["models"])
            triples = zip(found, case["logs"], case["errors"], strict=True)
            gaps = [(abs(mine - theirs), error or 0) for mine, theirs, error in triples]
            agrees = all(gap <= STANDARD_ERRORS * error + ROUNDING for gap, error in gaps)
            apart += not agrees and "approximate" not in case["name"]
            print(f"{case['name']:28}{max(gaps)[0]:12.1e}{max(gaps)[1]:15.1e}{'' if agrees else '  APART'}")
    return apart


if __name__ == "__main__":
    sys.exit(main())
