"""A prior on a risk difference that was given in percentage points."""

from collections.abc import Iterator

from schemas.analyses.request import Request
from schemas.data.counts.two_proportions import TwoProportionsData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask
from schemas.wire.fields import short
from service.doubts.doubt import Doubt, Stage
from service.doubts.priors import LOCATIONS_AND_SCALES, prior_sizes


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if not (isinstance(data, TwoProportionsData) and data.measure == "risk_difference"):
        return
    sizes = list(prior_sizes(request, (*LOCATIONS_AND_SCALES, "lower", "upper")))
    for path, value in sizes:
        if abs(value) > 1 or (path, value) == (("test", "scale"), 1):
            question = (
                f"A risk difference runs from -1 to 1, and {short(value)} looks like percentage points. The prior "
                "would be far too wide."
            )
            own = {other[-1]: size for other, size in sizes if other[:-1] == path[:-1] and size}
            cure = Cure("Read this prior in percentage points", {name: size / 100 for name, size in own.items()})
            # A smaller number beside it could be in either unit.
            cures = [cure] if len(own) == 1 or min(map(abs, own.values())) > 1 else []
            advice = "Give 5 points as 0.05. For a flat prior, give a `uniform` one."
            yield ask(path, question, advice, *cures)


DOUBT = Doubt(
    "percentage_points",
    Stage.MODEL,
    _find,
    arises="A prior on a risk difference has a location, scale or bound above 1 in size, or `test.scale` is 1.",
    effect="The prior would be a hundred times too wide, and would favor the null too much.",
    cure="Give 5 percentage points as 0.05.",
    example={
        "data": {
            "type": "two_proportions",
            "treatment_successes": 164,
            "treatment_trials": 200,
            "control_successes": 150,
            "control_trials": 205,
            "measure": "risk_difference",
        },
        "test": {"scale": 5},
    },
)
