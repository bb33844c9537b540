"""Data with earlier data: the joint marginal likelihood, divided by that of the earlier data."""

from flint import ctx

from tests.reference.data_types import pooled
from tests.reference.draw import Draw
from tests.reference.marginal import Reference

# If the earlier data's log is this many times the answer, the subtraction loses too many digits.
MOST_CANCELLATION = 1e5


def generate(draw: Draw) -> dict:
    kinds, setting = pooled.draw_kinds(draw)
    draw.shuffle(kinds)
    split = draw.randint(1, len(kinds) - 1)
    data, given = (pooled.pool(draw, part) if draw.chance(0.4) else part[0] for part in (kinds[:split], kinds[split:]))
    return {"data": data, "given": given, **pooled.hypotheses_for(draw, kinds, setting)}


def reference(request: dict) -> dict[str, Reference]:
    earlier = pooled.studies_in(request["given"])
    before = pooled.references_for(request, earlier)
    both = pooled.references_for(request, earlier + pooled.studies_in(request["data"]))
    with ctx.workprec(2400):
        return {name: _ratio(both[name], before[name]) for name in both}


def _ratio(both: Reference, before: Reference) -> Reference:
    if both.log is None:
        # A hypothesis that the earlier data rule out is rightly refused.
        return Reference(None, before.log is None)
    log = both.log - before.log
    ill_conditioned = both.ill_conditioned or abs(before.log) > MOST_CANCELLATION * abs(log).max(1)
    return Reference(log, ill_conditioned, both.tolerance + before.tolerance)
