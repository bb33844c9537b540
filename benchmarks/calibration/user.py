"""A user who sends a request with the defaults, and does what each refusal says."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from benchmarks.calibration.shapes import Json, Shape
from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.run import answer_to, request_for

MOST_CLAIMS, MOST_QUESTIONS = 0.03, 0.05
_CLAIM = math.log(10)
_MOST_CURES = 3
_PLAIN_TO_SEE = ("total_row", "missing_code", "group_codes")


def formula_in(detail: str) -> str:
    return re.findall(r"Use `(.*?~.*?)`(?:[.,](?: |$)| as )", detail)[0]


def _with_formula(data: Json, fault: Fault) -> Json:
    kept = {key: value for key, value in data.items() if f"without `{key}`" not in fault.detail}
    family = re.search(r"with the `family` `(\w+)`", fault.detail)
    return kept | {"formula": formula_in(fault.detail)} | ({"family": family[1]} if family else {})


def _with_dispersion(data: Json, fault: Fault) -> Json:
    if "`negative_binomial`" in fault.detail:
        return data | {"family": "negative_binomial"}
    if column := re.search(r"Add a column `(\w+)`", fault.detail):
        rows = len(next(iter(data["table"].values())))
        data = data | {"table": data["table"] | {column[1]: list(range(rows))}}
    return _with_formula(data, fault)


def _one_for_each_label(data: Json) -> Json:
    by_label = defaultdict(list)
    for study in data["studies"]:
        by_label[study["label"]].append(study)
    studies = [
        {"label": label} | {field: fmean(each[field] for each in same) for field in ("estimate", "se")}
        for label, same in by_label.items()
    ]
    return data | {"studies": studies}


def _without_last_row(data: Json, _: Fault) -> Json:
    return data | {"table": {name: values[:-1] for name, values in data["table"].items()}}


def _split_by_codes(data: Json, _: Fault) -> Json:
    rows = list(zip(data["x"], data["y"], strict=True))
    return data | {name: [value for value, group in rows if group == code] for name, code in (("x", 1), ("y", 2))}


CURES: dict[str, Callable[[Json, Fault], Json]] = {
    "independence": lambda data, fault: _one_for_each_label(data) if "studies" in data else _with_formula(data, fault),
    "random_slopes": _with_formula,
    "dispersion": _with_dispersion,
    "missing_code": lambda data, _: data | {"missing": [999]},
    "total_row": _without_last_row,
    "group_codes": _split_by_codes,
    # `unequal` is refused where a group is constant, and the message then offers `equal`.
    "variances": lambda data, _: data | {"variances": "equal" if "variances" in data else "unequal"},
}


class Tally(NamedTuple):
    samples: int
    questioned: int
    """Samples that were refused at first."""
    unanswered: int
    """Samples that were still refused after the cures."""
    claims: int
    """Samples that ended with a factor over 10 for an effect, at once or after a cure."""
    cured_claims: int
    reasons: Counter[str]


def _log_factor(answer: Any) -> float:
    """For an effect. Each shape tests one term, whose matched factor is also its inclusion factor."""
    rows = getattr(answer, "inclusion", None)
    return float((rows or answer.comparisons)[0].log_bayes_factor)


def follow(data: Json, mistake: str | None = None) -> tuple[float | None, list[str]]:
    """The log factor in the end, or None if there is none, and the reason for each refusal on the way.

    A user can see whether a value is a total or a code. Such a doubt is confirmed, unless it is the `mistake`.
    """
    reasons: list[str] = []
    confirm: list[str] = []
    for _ in range(_MOST_CURES + 1):
        try:
            request = request_for("evidence", {"data": data, "confirm": confirm})
            return _log_factor(answer_to("evidence", request)), reasons
        except InvalidRequestError as error:
            fault = error.faults[0]
        reasons.append("variances" if fault.path[-1:] == ("variances",) else fault.code)
        if fault.code in _PLAIN_TO_SEE and fault.code != mistake:
            confirm.append(fault.code)
        elif reasons[-1] in CURES:
            data = CURES[reasons[-1]](data, fault)
        else:
            break
    return None, reasons


def tally(shape: Shape, samples: int, seed: int) -> Tally:
    rng = np.random.default_rng([seed, *shape.name.encode()])
    ends = [follow(shape.draw(rng), shape.mistake) for _ in range(samples)]
    claims = [reasons for log, reasons in ends if log is not None and log > _CLAIM]
    return Tally(
        samples,
        sum(bool(reasons) for _, reasons in ends),
        sum(log is None for log, _ in ends),
        len(claims),
        sum(map(bool, claims)),
        Counter(reason for _, reasons in ends for reason in reasons),
    )
