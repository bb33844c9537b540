"""Seeded reviews, from 2 to 500 studies, in which journals may print all results, some, or only one kind."""

import math

from tests.reference.data_types.synthesis.review import UNITS
from tests.reference.draw import Draw

# The chances of being printed, for a result that is significantly negative, not significant, or significantly positive.
JOURNALS = {"all": (1, 1, 1), "biased": (0.2, 0.2, 1), "significant": (0, 0, 1), "not significant": (0, 1, 0)}
# The reference's cost grows with the number of distinct designs, so long lists reuse a few.
MOST_DESIGNS = 16


def generate(draw: Draw) -> dict:
    size = draw.choice((2, 500)) if draw.extreme(0.6) else round(draw.log_uniform(3, 60))
    extras = draw.choice(("bias", "bias", "bias", "bias moderators", "moderators", "clusters", "clusters moderators"))
    return review(draw, size, extras, draw.choice(list(JOURNALS)), 1e4 if draw.extreme(0.5) else 5)


def review(draw: Draw, size: int, extras: str, journal: str, error_ratio: float) -> dict:
    """`extras` holds any of the words bias, moderators and clusters."""
    measure = draw.choice(list(UNITS))
    unit, side = UNITS[measure], draw.sign()
    # Each moderator doubles the reference's cost.
    affordable = 2 if "bias" in extras else 1 if "clusters" in extras and size > 100 else 6
    most = min(size - 1, affordable) if "moderators" in extras else 0
    names = [f"m{at}" for at in range(draw.randint(min(most, 1), most))]
    count = min(size, MOST_DESIGNS) if "bias" in extras else size
    places = [0, 1, *(draw.random() for _ in range(count - 2))]
    errors = [0.2 * unit * error_ratio ** (place - 0.6) for place in places]
    moderators = {name: _moderator(draw, count) for name in names}
    mean, tau, slope = (unit * draw.choice((0, draw.log_uniform(0.05, 0.6))) for _ in range(3))
    clusters = [draw.gauss(0, tau) for _ in range(max(2, size // draw.randint(2, 12)))]
    studies = []
    for at in range(size):
        se, cluster = errors[at % count], at if at < 2 else draw.randrange(len(clusters))
        shift = sum(slope * effects[at % count] for _, effects in moderators.values())
        centre = mean + shift + (clusters[cluster] if "clusters" in extras else 0)
        study = {"yi": side * _printed(draw, centre, tau, se, journal), "vi": se**2}
        study |= {name: values[at % count] for name, (values, _) in moderators.items()}
        studies.append(study | ({"cluster": f"c{cluster}"} if "clusters" in extras else {}))
    data = {"type": "meta_analysis", "measure": measure, "studies": studies} | ({"moderators": names} if names else {})
    if "bias" in extras:
        data["publication_bias"] = "positive" if (side > 0) == draw.chance(0.85) else "negative"
    width = unit * draw.size((0.2, 2), (0.02, 20))
    test = draw.choice(({}, {}, {"scale": width}, {"prior": {"type": "normal", "sd": width}}))
    if names and draw.chance(0.4):
        test["moderator_scale"] = unit * draw.size((0.2, 1), (0.02, 20))
    return {"data": data, "test": test}


def _moderator(draw: Draw, count: int) -> tuple[list, list[float]]:
    """Its values, and their effects for a slope of 1."""
    if draw.chance(0.5):
        effects, origin, unit = [draw.gauss(0, 1) for _ in range(count)], draw.choice((0, 2000)), draw.choice((1, 30))
        return [origin + unit * each for each in effects], effects
    levels = draw.randint(2, max(2, min(4, count // 2)))
    codes = [at if at < levels else draw.randrange(levels) for at in range(count)]
    return ["abcd"[code] for code in codes], [code - (levels - 1) / 2 for code in codes]


def _printed(draw: Draw, mean: float, tau: float, se: float, journal: str) -> float:
    chances = JOURNALS[journal]
    for _ in range(1000):
        estimate = draw.gauss(mean, math.hypot(tau, se))
        if draw.chance(chances[(estimate > -1.96 * se) + (estimate > 1.96 * se)]):
            return estimate
    # Such a result is too rare to wait for.
    return se * (1.96 + draw.expovariate(3) if chances[2] else draw.uniform(-1.9, 1.9))
