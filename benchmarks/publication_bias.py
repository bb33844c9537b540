"""Simulate reviews with no mean effect and selective journals, and print how often an effect is claimed.

Each study compares two groups of 15 to 150, log-uniformly. One that is significant (p < .05, two-sided) and positive
is always printed, and any other with a chance of 1 in 5.
"""

import argparse
import math
import sys
from itertools import product

import numpy as np
from flask.testing import FlaskClient

from service.api.app import create_app

CRITICAL_Z, CHANCE_OF_OTHERS = 1.959964, 0.2
THRESHOLD, MOST_CLAIMS = 10, 0.03


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.publication_bias", description=__doc__)
    parser.add_argument("--reviews", type=int, default=300, help="for each row (300)")
    parser.add_argument("--studies", type=int, nargs="+", default=[10, 20, 40], help="in a review (10 20 40)")
    parser.add_argument("--heterogeneity", type=float, nargs="+", default=[0, 0.15, 0.3], help="(0 0.15 0.3)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    client, worst = create_app().test_client(), 0.0
    print(f"| studies | heterogeneity | unadjusted over {THRESHOLD} | adjusted over {THRESHOLD} |\n|---|---|---|---|")
    for size, tau in product(options.studies, options.heterogeneity):
        generator = np.random.default_rng([options.seed, size, round(1000 * tau)])
        reviews = [_printed_studies(generator, size, tau) for _ in range(options.reviews)]
        unadjusted, adjusted = (
            np.mean([_claims_an_effect(client, studies, side) for studies in reviews]) for side in (None, "positive")
        )
        print(f"| {size} | {tau:g} | {unadjusted:.1%} | {adjusted:.1%} |", flush=True)
        worst = max(worst, float(adjusted))
    return int(worst > MOST_CLAIMS)


def _printed_studies(generator: np.random.Generator, size: int, tau: float) -> list[dict[str, float]]:
    studies: list[dict[str, float]] = []
    while len(studies) < size:
        se = math.sqrt(2 / round(15 * 10 ** generator.random()))
        estimate = generator.normal(0, math.hypot(se, tau))
        if estimate > CRITICAL_Z * se or generator.random() < CHANCE_OF_OTHERS:
            studies.append({"estimate": estimate, "se": se})
    return studies


def _claims_an_effect(client: FlaskClient, studies: list[dict[str, float]], side: str | None) -> bool:
    data = {"type": "meta_analysis", "measure": "smd", "studies": studies, "publication_bias": side}
    # Now and then a study lies near the others' mean by chance.
    response = client.post("/v1/evidence", json={"data": data, "confirm": ["total_row"]})
    if response.status_code != 200:
        raise RuntimeError(f"{response.text} for {data}")
    return bool(response.get_json()["comparisons"][0]["log_bayes_factor"] > math.log(THRESHOLD))


if __name__ == "__main__":
    sys.exit(main())
