"""The reference marginal likelihood of any one-parameter likelihood under any prior."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx

from tests.reference.charts import NEGATIVE, NEGATIVE_UNIT, POSITIVE, REAL, SIGNED, UNIT, Chart, Point
from tests.reference.priors import FAMILIES, Family, stretched_beta
from tests.reference.quadrature import ConvergenceError, ladder, log_integral, log_sum, tight

DEEPEST_CUT = -10_000
NOISE_MARGIN = 10
# The part of a range that is left to a prior on one side of 0.
HALVES = {
    (REAL, (0, math.inf)): POSITIVE,
    (REAL, (-math.inf, 0)): NEGATIVE,
    (SIGNED, (0, math.inf)): UNIT,
    (SIGNED, (-math.inf, 0)): NEGATIVE_UNIT,
}
# A reference under this prefix and a term's name is the log of that term's inclusion Bayes factor.
INCLUSION = "inclusion of "


class Reference(NamedTuple):
    """A log marginal likelihood (None if ruled out), and whether full accuracy is promised."""

    log: arb | None
    ill_conditioned: bool = False
    tolerance: float = 0.0  # the reference's own error, where that is more than TOTAL_TOLERANCE
    promised: float = 0.0  # the error allowed to the service, where that is more than usual


class Likelihood(NamedTuple):
    chart: Chart
    log_at: Callable[[Point], arb]
    centre: arb
    width: arb
    log_at_end: Callable[[float], arb | None] | None = None
    other_peaks: tuple[tuple[arb, arb], ...] = ()  # the centre and width of each further place for a mode
    noise: float = 0.0  # the error of `log_at`, where a part of it is not in Arb
    relative_noise: float = 0.0  # its further error, as a share of its size


def one_parameter_references(
    request: dict,
    likelihood_of: Callable[[dict], Likelihood],
    default_prior: Callable[[float, float | str], dict] | None = None,
    null_value: float = 0,
) -> dict[str, Reference]:
    """Each hypothesis's reference, by name. `default_prior` takes the null value and the scale."""
    if request.get("hypotheses"):
        priors = {each["name"]: each["prior"] for each in request["hypotheses"]}
    else:
        priors = expand({"null_value": null_value, **(request.get("test") or {})}, default_prior)
    with ctx.workprec(bits_for([request["data"], priors])):
        likelihood = likelihood_of(request["data"])
        return {name: marginal(likelihood, prior) for name, prior in priors.items()}


def log_mass(family: Family, chart: Chart, pieces: list[tuple[float, float]]) -> arb:
    if pieces == [family.support]:
        return arb(0)
    if family.mass:
        # In the farthest tails, even Arb's exponents overflow.
        with suppress(ConvergenceError):
            return tight(sum(family.mass(*piece) for piece in pieces).log())
    return _integrate(family.log_density, chart, pieces, family)


def expand(test: dict, default_prior: Callable[[float, float | str], dict]) -> dict[str, dict]:
    null, side = test["null_value"], test.get("alternative", "two-sided")
    prior = test.get("prior") or default_prior(null, test.get("scale", "medium"))
    interval = test.get("null_interval")
    low, high = interval or (null, null)
    below, above = (-math.inf, low), (high, math.inf)
    sides = {"greater": [above], "less": [below]}.get(side, [below, above] if interval else [(-math.inf, math.inf)])
    h0 = _within(prior, [(low, high)]) if interval else {"type": "point", "value": null}
    return {"H0": h0, "H1": _within(prior, sides)}


def _within(prior: dict, pieces: list[tuple[float, float]]) -> dict:
    """The prior, with the `pieces` of the real line that remain after its own truncation and this one."""
    shared = [[max(a, c), min(b, d)] for a, b in kept_pieces(prior, REAL) for c, d in pieces]
    return prior | {"pieces": [[a, b] for a, b in shared if a < b]}


def bits_for(inputs: object) -> int:
    """Enough bits to square the ratio of the largest input to the smallest, and have 200 left."""

    def exponents(value: object) -> Iterator[int]:
        if isinstance(value, dict):
            value = [each for name, each in value.items() if name != "weight"]
        if isinstance(value, list):
            for each in value:
                yield from exponents(each)
        elif isinstance(value, int | float):
            yield math.frexp(value)[1]

    found = [0, *exponents(inputs)]
    return 224 + 2 * (max(found) - min(found))


def marginal(likelihood: Likelihood, prior: dict) -> Reference:
    found, noise = _marginal(likelihood, prior), likelihood.noise
    if likelihood.relative_noise:
        noise += likelihood.relative_noise * abs(float(found.log))
    return found._replace(tolerance=NOISE_MARGIN * noise)


def _marginal(likelihood: Likelihood, prior: dict) -> Reference:
    chart = likelihood.chart
    if prior["type"] == "mixture":
        return _mixture(likelihood, prior["components"])
    if prior["type"] == "point":
        if prior["value"] in (chart.lower, chart.upper):
            return Reference(likelihood.log_at_end(prior["value"]))
        return Reference(tight(likelihood.log_at(chart.point(chart.coordinate(prior["value"])))))

    family = stretched_beta(prior) if chart is SIGNED and prior["type"] == "beta" else FAMILIES[prior["type"]](prior)
    chart = HALVES.get((chart, family.support), chart)
    pieces = kept_pieces(prior, chart)
    kept = log_mass(family, chart, pieces)
    joint = _integrate(
        lambda point: family.log_density(point) + likelihood.log_at(point),
        chart,
        pieces,
        family,
        likelihood,
    )
    return Reference(joint - kept, prior["type"] != "uniform" and kept < DEEPEST_CUT)


def _mixture(likelihood: Likelihood, components: list[dict]) -> Reference:
    weights = [arb(each.get("weight", 1)) for each in components]
    parts = [marginal(likelihood, each["prior"]) for each in components]
    logs = [
        (weight / sum(weights)).log() + part.log
        for weight, part in zip(weights, parts, strict=True)
        if part.log is not None
    ]
    return Reference(log_sum(logs) if logs else None, any(part.ill_conditioned for part in parts))


def kept_pieces(prior: dict, chart: Chart) -> list[tuple[float, float]]:
    low = -math.inf if prior.get("lower") is None else float(prior["lower"])
    high = math.inf if prior.get("upper") is None else float(prior["upper"])
    pieces = [(-math.inf, low), (high, math.inf)] if prior.get("outside") else [(low, high)]
    clipped = [(max(a, chart.lower), min(b, chart.upper)) for a, b in prior.get("pieces", pieces)]
    return [(a, b) for a, b in clipped if a < b]


def _integrate(
    log_density: Callable[[Point], arb],
    chart: Chart,
    pieces: list[tuple[float, float]],
    family: Family,
    likelihood: Likelihood | None = None,
) -> arb:
    def on_line(u: arb) -> arb:
        point = chart.point(u)
        return log_density(point) + point.log_jacobian

    peaks = [(likelihood.centre, likelihood.width), *likelihood.other_peaks] if likelihood else []
    hints = []
    if family.on_logits:
        hints += ladder(family.centre, family.width, 400 + family.width)
    else:
        peaks.append((family.centre, family.width))
    sizes = [abs(centre) + width for centre, width in peaks]
    sizes += [arb(abs(end)) for piece in pieces for end in piece if math.isfinite(end)]
    reach = 2 * max(size.mid() for size in sizes)
    for centre, width in peaks:
        rungs = ladder(centre, width, reach)
        hints += [chart.to_line(x) for x in rungs if chart.lower < x < chart.upper]
    if math.isfinite(chart.upper - chart.lower):
        hints += ladder(arb(0), arb(1), family.width + 16)
    elif chart is not REAL:
        hints.append(arb(0))
    noise = (likelihood.noise, likelihood.relative_noise) if likelihood else ()
    return log_sum(log_integral(on_line, *map(chart.coordinate, piece), hints, *noise) for piece in pieces)
