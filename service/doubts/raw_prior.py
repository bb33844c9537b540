"""A t test's prior that was given in the data's own units."""

from collections.abc import Iterator

from schemas.analyses.request import Request
from schemas.data.means.t_test import TTestData
from schemas.data.summary import Summary
from schemas.wire.faults import Fault, ask
from schemas.wire.fields import short
from service.doubts.doubt import Doubt, Stage
from service.doubts.priors import LOCATIONS_AND_SCALES, prior_sizes


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if not (isinstance(data, TTestData) and data.has_units):
        return
    # Beside a null in raw units, the mistake is likelier.
    largest = 2 if getattr(request.test, "units", None) == "raw" else 3
    for path, value in prior_sizes(request, LOCATIONS_AND_SCALES):
        if abs(value) > largest:
            question = (
                f"A t test's prior is in standard deviations, and {short(value)} looks like raw units. It would test "
                "for a huge effect. Divide it by the standard deviation that you expect."
            )
            yield ask(path, question, "For raw units throughout, send the difference as an `estimate`.")


DOUBT = Doubt(
    "raw_prior",
    Stage.MODEL,
    _find,
    arises="A t test from means or raw data has a prior whose location or scale is above 3 in size. "
    "Beside `units` of `raw`, the limit is 2.",
    effect="The prior is in standard deviations, so it would predict a huge effect, and favor the null too much.",
    cure="Divide it by the standard deviation that you expect, or send the difference as an `estimate`.",
    example={"data": {"type": "t_test", "mean1": 104, "sd1": 15, "n1": 40, "mu": 100}, "test": {"scale": 5}},
)
