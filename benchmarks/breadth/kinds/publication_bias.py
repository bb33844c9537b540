"""Meta-analyses that allow for publication bias."""

from functools import partial
from random import Random

from benchmarks.breadth.kind import Json, Kind


def review(count: int, random: Random, n: int) -> Json:
    """Half of the reviews have an effect. A study that is not significant is published one time in five."""
    effect, tau, studies = random.choice((0, 0.3)), random.uniform(0, 0.2), list[Json]()
    while len(studies) < count:
        se = 2 / random.randint(20, 5 * n) ** 0.5
        estimate = random.gauss(random.gauss(effect, tau), se)
        if estimate > 1.96 * se or random.random() < 0.2:
            studies.append({"estimate": round(estimate, 4), "se": round(se, 4)})
    return {"measure": "smd", "studies": studies, "publication_bias": "positive"}


KINDS = [
    Kind(
        f"meta_analysis (publication bias, {count} studies)",
        partial(review, count),
        {"default": {}, "one-sided": {"alternative": "greater"}},
        ("evidence", "robustness", "posterior"),
        is_ordinary=False,
    )
    for count in (20, 200)
]
