"""Independent studies of one type that share its parameter."""

import json
from collections import Counter
from functools import partial

from flint import arb

from tests.reference import units
from tests.reference.data_types import correlation, estimate, kendall, t_test
from tests.reference.data_types.counts import binomial, poisson, two_proportions, two_rates
from tests.reference.draw import Draw, clamp
from tests.reference.hypotheses import RAW, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, one_parameter_references

STUDY_TYPES = {
    "binomial": binomial,
    "poisson": poisson,
    "t_test": t_test,
    "estimate": estimate,
    "correlation": correlation,
    "two_proportions": two_proportions,
    "kendall": kendall,
    "two_rates": two_rates,
}
MOST_STUDIES = 1000
# The reference's cost grows with the number of distinct studies, so long lists repeat a few.
MOST_DISTINCT = {"t_test": 3, "two_proportions": 2}


def generate(draw: Draw) -> dict:
    kinds, setting = draw_kinds(draw)
    return {"data": pool(draw, kinds), **hypotheses_for(draw, kinds, setting)}


def hypotheses_for(draw: Draw, studies: list[dict], setting: Setting) -> dict:
    """Studies have no common raw scale, so a test that needs units gets standard deviations."""
    part = draw_hypotheses(draw, setting)
    if units.are_needed(part.get("test", {})) and any(map(t_test.has_raw_units, studies)):
        part["test"]["units"] = "sd"
    return part


def draw_kinds(draw: Draw) -> tuple[list[dict], Setting]:
    """Two or more studies of one type, which may agree or conflict, and the first study's `Setting`."""
    name = draw.choice(list(STUDY_TYPES))
    first, setting = STUDY_TYPES[name].study(draw)
    kinds = [first]
    for _ in range(draw.randint(1, MOST_DISTINCT.get(name, 6) - 1)):
        other = STUDY_TYPES[name].study(draw)[0]
        kinds.append(_moved_near(draw, other, setting) if draw.chance(0.7) else other)
    # A partial correlation is a different parameter from a plain one.
    return [{name: value for name, value in each.items() if name != "controls"} for each in kinds], setting


def pool(draw: Draw, kinds: list[dict]) -> dict:
    size = round(draw.size((5, 50), (1, MOST_STUDIES))) if draw.chance(0.4) else len(kinds)
    if any("x" in each for each in kinds):
        size = min(size, 100)  # to stay within the limit on a body
    return {"type": "pooled", "studies": (kinds + draw.choices(kinds, k=size))[:size]}


def _moved_near(draw: Draw, study: dict, setting: Setting) -> dict:
    value = setting.peak + draw.gauss(0, setting.width)
    if "trials" in study:
        return study | {"successes": round(clamp(value, (0, 1)) * study["trials"])}
    if "events" in study:
        return study | {"exposure": clamp((study["events"] + 0.5) / (abs(value) or 1), RAW.scale)}
    if "se" in study:
        se = clamp(setting.width * draw.log_uniform(0.3, 3), RAW.scale)
        return study | {"estimate": clamp(value, estimate.VALUES), "se": se}
    return study | {"r": value} if "r" in study and abs(value) < 1 else study


def reference(request: dict) -> dict[str, Reference]:
    return references_for(request, studies_in(request["data"]))


def studies_in(data: dict) -> list[dict]:
    return data.get("studies", [data])


def references_for(request: dict, studies: list[dict]) -> dict[str, Reference]:
    """The references of the request's hypotheses, with these studies as the data."""
    module = STUDY_TYPES[studies[0]["type"]]
    return one_parameter_references(
        request | {"data": studies},
        partial(_product, module.likelihood),
        getattr(module, "default_prior", None),
        null_value=0.5 if module is binomial else 0,
    )


def _product(likelihood_of, studies: list[dict]) -> Likelihood:
    tally = Counter(json.dumps(each, sort_keys=True) for each in studies)
    parts = [(copies, likelihood_of(json.loads(text))) for text, copies in tally.items()]
    precision = sum(copies / (part.width * part.width) for copies, part in parts)
    centre = sum(copies * part.centre / (part.width * part.width) for copies, part in parts) / precision

    def log_at_end(end: float) -> arb | None:
        logs = [(copies, part.log_at_end(end)) for copies, part in parts]
        return None if any(log is None for _, log in logs) else sum(copies * log for copies, log in logs)

    # Only Student t likelihoods give their product more than one mode.
    heavy_tailed = any(each["type"] == "estimate" and each.keys() & {"df", "mean1"} for each in studies)
    return Likelihood(
        parts[0][1].chart,
        lambda point: sum(copies * part.log_at(point) for copies, part in parts),
        centre,
        1 / precision.sqrt(),
        log_at_end,
        other_peaks=tuple((part.centre, part.width) for _, part in parts if heavy_tailed),
        noise=sum(copies * part.noise for copies, part in parts) + (len(studies) - 1) * 1e-20,
    )
