"""Where an effect's sign is unknown, the hypotheses must be symmetric about zero. These checks enforce that."""

from collections import Counter
from collections.abc import Iterator

from schemas.hypotheses import ParameterTest
from schemas.priors import MixturePrior, Prior
from schemas.wire.faults import Fault

_CURE = "A two-sided p or an F has no sign, and this treats the two signs differently. Drop it, or give the signed t."
_SYMMETRIC_FAMILIES = ("point", "normal", "cauchy", "student_t", "uniform")
_LOCATION_FIELDS = ("value", "mean", "location", "lower", "upper")
_OTHER_END = {"lower": "upper", "upper": "lower"}


def one_sided_faults(test: ParameterTest) -> Iterator[Fault]:
    yield Fault(("alternative",), _CURE, test.side != "two-sided")
    yield Fault(("null_value",), _CURE, bool(test.null_value))
    if test.null_interval is not None:
        lower, upper = test.null_interval
        yield Fault(("null_interval",), _CURE, lower is None or upper is None or lower != -upper)
    if test.prior is not None:
        yield from prior_faults(test.prior)


def prior_faults(prior: Prior) -> Iterator[Fault]:
    parts = (
        [(each.weight, each.prior) for each in prior.components] if isinstance(prior, MixturePrior) else [(1, prior)]
    )
    if any(part.tag not in _SYMMETRIC_FAMILIES for _, part in parts) or (
        Counter((weight, _comparable_fields(part)) for weight, part in parts)
        != Counter((weight, _comparable_fields(part, mirrored=True)) for weight, part in parts)
    ):
        yield Fault(("prior",), _CURE)


def _comparable_fields(prior: Prior, *, mirrored: bool = False) -> frozenset[tuple[str, object]]:
    return frozenset(
        (_OTHER_END.get(name, name), -value) if mirrored and name in _LOCATION_FIELDS else (name, value)
        for name, value in prior.to_json().items()
    )
