"""Two binomial groups, whose baseline log odds are integrated out around their mode."""

import math

import numpy as np
from flint import arb
from scipy import optimize

from tests.reference import extended, priors, units
from tests.reference.charts import REAL, UNIT, Point
from tests.reference.data_types.counts import binomial
from tests.reference.draw import Draw
from tests.reference.extended import to_long
from tests.reference.hypotheses import STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference

GROUPS = ("treatment", "control")
# This far out the likelihood is either 1 or far too small to count, and the baseline's mean tells which.
FARTHEST_EFFECT = 1e25
# The range of log odds in which a group's log likelihood bends from one asymptote to the other.
BENDS = np.array([-48, -32, -24, -16, -8, -3, 0, 3, 8, 16, 24, 32, 48], dtype=extended.Long)


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    if draw.chance(0.08):
        # 1 could be the odds ratio of no effect, or a log odds ratio, and so needs its units.
        return {"data": data, "test": {"null_value": 1, "units": draw.choice(("log", "raw"))}}
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    first, second = (binomial.study(draw)[0] for _ in GROUPS)
    if draw.chance(0.5):
        expected = second["trials"] * first["successes"] / first["trials"]
        second["successes"] = min(max(round(draw.gauss(expected, 2 * math.sqrt(expected))), 0), second["trials"])
    if draw.chance(0.12):
        draw.choice((first, second)).update(successes=0, trials=0)
    data = {"type": "two_proportions"}
    for name, group in zip(GROUPS, (first, second), strict=True):
        data |= {f"{name}_successes": group["successes"], f"{name}_trials": group["trials"]}
    if draw.chance(0.5):
        data["baseline_mean"] = draw.sign() * draw.size((0.1, 3), (1e-3, 100))
    # Alone, a mean between 0 and 1 could be a rate, and is refused.
    if draw.chance(0.6) or 0 < data.get("baseline_mean", 0) < 1:
        data["baseline_sd"] = draw.size((0.3, 5), STANDARDISED.scale)
    return data, Setting(REAL, STANDARDISED, *_peak(_counts(data)), 1, default_scales=())


def reference(request: dict) -> dict[str, Reference]:
    return units.references(*units.in_logs(request), likelihood, default_prior)


def default_prior(null: float, scale: float | str) -> dict:
    return {"type": "normal", "mean": null, "sd": 1 if scale == "medium" else scale}


def likelihood(data: dict) -> Likelihood:
    counts, mean = _counts(data), data.get("baseline_mean", 0)
    sd = data.get("baseline_sd", 1 if "baseline_mean" in data else 10)
    groups = [binomial.likelihood({"successes": k, "trials": n}) for k, n in counts]
    baseline_prior = priors.shifted(priors.normal(), mean, sd)
    # Each group's change in log likelihood is a difference of terms as large as the root of its rarer count.
    noise = extended.NOISE * (1 + sum(math.sqrt(n) for _, n in counts) / 20)

    def log_groups(logits: list[arb]) -> arb:
        return sum(group.log_at(UNIT.point(logit)) for group, logit in zip(groups, logits, strict=True))

    def log_at(point: Point) -> arb:
        half = point.x.mid() / 2
        if abs(half) > FARTHEST_EFFECT:
            return log_groups([mean + half, mean - half]).mid()
        mode = _mode(counts, half, mean, sd)
        logits = [mode + half, mode - half]
        height = log_groups(logits) + baseline_prior.log_density(Point(mode))
        return height + _log_area(counts, logits, (mode - mean) / sd / sd, sd, noise)

    return Likelihood(REAL, log_at, *map(arb, _peak(counts)), noise=noise)


def _counts(data: dict) -> list[tuple[int, int]]:
    return [(data[f"{name}_successes"], data[f"{name}_trials"]) for name in GROUPS]


def _peak(counts: list[tuple[int, int]]) -> tuple[float, float]:
    treatment, control = (math.log((k + 0.5) / (n - k + 0.5)) for k, n in counts)
    return treatment - control, math.sqrt(sum(1 / (k + 0.5) + 1 / (n - k + 0.5) for k, n in counts))


def _mode(counts: list[tuple[int, int]], half: arb, mean: float, sd: float) -> arb:
    """Found in double precision, then refined as an offset from the nearest bend in the log likelihood."""

    def root_from(anchor: arb) -> arb:
        logits, from_mean = (float(anchor + half), float(anchor - half)), float(anchor - mean)

        def slope(offset: float) -> float:
            whole, rest = 0, -(from_mean + offset) / sd / sd
            for (k, n), logit in zip(counts, logits, strict=True):
                odds = math.exp(-abs(logit + offset))
                whole += k - n if logit + offset > 0 else k
                rest += (n if logit + offset > 0 else -n) * odds / (1 + odds)
            return whole + rest

        reach = 2 * (abs(from_mean) + sd * sd * sum(n for _, n in counts))
        return anchor + optimize.brentq(slope, -reach, reach, xtol=1e-8, maxiter=2000)

    rough = root_from(arb(mean))
    if abs(rough) < 1e6:
        return rough
    return root_from(min((arb(mean), half, -half), key=lambda anchor: abs(anchor - rough).mid()))


def _log_area(counts: list[tuple[int, int]], logits: list[arb], pull: arb, sd: float, noise: float) -> arb:
    """Successes and failures are swapped where needed, so that each group counts its rarer outcome."""
    sides = [-1 if logit > 0 else 1 for logit in logits]
    slope = to_long(sum(k if side > 0 else k - n for (k, n), side in zip(counts, sides, strict=True)) - pull)
    starts = [to_long(side * logit) for side, logit in zip(sides, logits, strict=True)]
    chances = [np.exp(start) / (1 + np.exp(start)) for start in starts]
    groups = list(zip([n for _, n in counts], sides, starts, chances, strict=True))

    def change(offset: np.ndarray) -> np.ndarray:
        total = slope * offset - (offset / sd) ** 2 / 2
        far = abs(offset) > 30
        near = np.where(far, 0, offset)
        for n, side, start, chance in groups:
            rise = np.log1p(chance * np.expm1(side * near))
            rise[far] = np.logaddexp(0, start + side * offset[far]) + np.log1p(-chance)
            total -= n * rise
        return total

    width = 1 / np.sqrt(sum(n * chance * (1 - chance) for n, _, _, chance in groups) + 1 / sd**2)
    reach = extended.Long(16 * sd)
    knots = [extended.rungs(2 * width, reach)]
    if width > 0.2:
        knots += [side * (BENDS - start) for _, side, start, _ in groups]
    return extended.log_area(change, np.clip(np.concatenate(knots), -reach, reach), noise)
