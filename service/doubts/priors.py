"""The numbers in a request's priors that are in the units of the parameter."""

from collections.abc import Iterator

from schemas.analyses.request import Request
from schemas.hypotheses import ParameterTest, PriorHypothesis
from schemas.priors import Prior
from schemas.wire.faults import Path

LOCATIONS_AND_SCALES = ("value", "mean", "location", "center", "sd", "scale")


def prior_sizes(request: Request, names: tuple[str, ...]) -> Iterator[tuple[Path, float]]:
    """`test.scale`, and these parameters of every stated prior, each with its path."""
    priors: list[tuple[Path, Prior]] = [
        (("hypotheses", index, "prior"), each.prior)
        for index, each in enumerate(request.hypotheses or ())
        if isinstance(each, PriorHypothesis)
    ]
    if isinstance(test := request.test, ParameterTest):
        if isinstance(test.scale, float):
            yield ("test", "scale"), test.scale
        priors += [(("test", "prior"), test.prior)] if test.prior else []
    for path, prior in priors:
        for name, value in prior.parameters().items():
            *component, field = name.split("/")
            if field in names and value is not None:
                within = ("components", int(component[1]), "prior") if component else ()
                yield (*path, *within, field), float(value)
