"""A column of group codes, sent as if it were observations or counts."""

from collections.abc import Iterator

import numpy as np

from schemas.analyses.request import Request
from schemas.data.counts.contingency import ContingencyData
from schemas.data.means.t_test import TTestData
from schemas.data.ranks.rank_tests import MannWhitneyData, SignedRankData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask
from schemas.wire.fields import Json
from service.doubts.doubt import Doubt, Stage
from service.doubts.samples import samples_of, without_last_gaps
from service.numerics.arrays import Floats

_MOST_GROUPS = 6
_MOST_RATINGS = 7
_FEWEST_CODED_ROWS = 10


def _find(data: Summary, _: Request) -> Iterator[Fault]:
    if data.origin:
        return
    if isinstance(data, ContingencyData) and _is_coded(np.array(data.table)):
        question = (
            "This looks like two variables' codes, with a pair for each subject. Read as counts, they would test "
            "nothing about those variables."
        )
        advice = "Send them as the columns of a `table`, with the `formula` `~ a + b`."
        codes = np.array(data.table, dtype=int)
        table = dict(zip("ab", (codes.T if len(codes) > 2 else codes).tolist(), strict=True))
        cure = Cure("Count the pairs of codes", {"table": table, "formula": "~ a + b"})
        yield ask(("data", "table"), question, advice, cure)
    if not isinstance(data, TTestData | MannWhitneyData | SignedRankData) or data.y is None:
        return
    samples = samples_of(data)
    x, y = samples.values()
    if len(x) != len(y) and len(without_last_gaps(x)) != len(without_last_gaps(y)):
        return
    for name, other in ("yx", "xy"):
        codes, outcome = (values[~np.isnan(values)] for values in (samples[name], samples[other]))
        if _are_codes(codes, outcome):
            detail = (
                f"`{name}` looks like the codes of groups, so the test would compare the values in `{other}` with the "
                f"codes. Send both as the columns of a `table`, with the `formula` `{other} ~ {name}`"
                + (", as a `mann_whitney`." if isinstance(data, SignedRankData) else ".")
            )
            question = (
                f"The {'first' if name == 'x' else 'second'} sample looks like the codes of groups, so the test would "
                "compare the other sample's values with the codes."
            )
            cures = [_by_group(data, name, other)] if len(np.unique(codes)) == 2 else []
            yield Fault(("data", name), detail, question=question, cures=cures)


def _by_group(data: Summary, codes: str, outcome: str) -> Cure:
    size = min(len(getattr(data, name)) for name in "xy")  # beyond it there are only gaps
    table = {"value": list(getattr(data, outcome)[:size]), "group": list(getattr(data, codes)[:size])}
    changes: Json = dict.fromkeys(("x", "y", "design", "paired")) | {"table": table, "formula": "value ~ group"}
    tag = "mann_whitney" if isinstance(data, SignedRankData) else data.tag
    return Cure("Compare the two groups that the codes stand for", changes | {"type": tag})


def _is_numbering(levels: list[float]) -> bool:
    return 2 <= len(levels) <= _MOST_GROUPS and levels in (
        [-1, 1],
        [*range(len(levels))],
        [*range(1, len(levels) + 1)],
    )


def _are_codes(codes: Floats, outcome: Floats) -> bool:
    levels, sizes = np.unique(codes, return_counts=True)
    if not _is_numbering(levels.tolist()):
        return False
    distinct = len(np.unique(outcome))
    if len(levels) == 2 and distinct > _MOST_RATINGS:
        return True
    # Beside ratings, a real sample could have only these values. This is the chance of that, were the groups alike.
    inside, steps = len(codes) + np.isin(outcome, levels).sum(), np.arange(len(codes))
    chance = np.prod((inside - steps) / (len(codes) + len(outcome) - steps))
    is_in_blocks = np.count_nonzero(np.diff(codes)) < len(levels)
    is_in_turns = np.array_equal(codes[len(levels) :], codes[: -len(levels)])
    if (is_in_blocks or is_in_turns) and sizes.min() >= max(2, 0.7 * sizes.max()):
        return bool(chance <= (0.05 if len(levels) == 2 else 0.005))
    return bool(len(levels) == 2 and distinct > 2 and sizes.min() >= sizes.max() / 3 and chance < 0.001)


def _is_coded(table: Floats) -> bool:
    variables = table.T if len(table) > 2 else table
    if len(variables) != 2 or variables.shape[1] < _FEWEST_CODED_ROWS or variables.max() > _MOST_RATINGS:
        return False
    levels = sorted((np.unique(each).tolist() for each in variables), key=len)
    # Few sparse counts can look like codes, so more rows are needed for more levels.
    return _is_numbering(levels[0]) and variables.shape[1] >= 2.5 * len(levels[0]) * len(levels[1])


DOUBT = Doubt(
    "group_codes",
    Stage.VALUES,
    _find,
    arises="One of two equally long samples looks like group codes, such as 0 and 1. Or a contingency table looks like "
    "two long columns of codes.",
    effect="The test would compare the outcome with the codes, and would usually find a large difference.",
    cure="Send the two columns as a `table`, with the `formula` `y ~ group`, or `~ a + b` for a contingency table.",
    example={"data": {"type": "t_test", "x": [5.1, 4.8, 6.2, 5.5, 6.4, 5.9, 7.0, 6.1], "y": [1, 1, 1, 1, 2, 2, 2, 2]}},
)
