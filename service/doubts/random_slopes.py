"""An effect that differs between subjects, in a model that gives them all the same one."""

from collections.abc import Iterator

import numpy as np

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask, quoted
from service.doubts import independence
from service.doubts.doubt import Doubt, Stage
from service.doubts.mixed_model import for_fault, formula_with, model_of, table_of


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if not (table := table_of(data)) or not table.formula.random:
        return
    model = model_of(table, request)
    suggested = [slope for slope in model.slopes if model.suggests(slope).any()]
    if not suggested:
        return
    arises = np.any([model.suggests(slope) for slope in suggested], axis=0)
    if independence.DOUBT.code not in request.confirm:  # its cure has the slopes too, and one formula is clearer
        for fault in independence.DOUBT.find(data, request):
            arises &= np.logical_not(fault.where)
    if arises.any():
        variables, group = min(suggested, key=lambda slope: slope.p[arises].min()).term
        question = (
            f"The effect of {quoted(':'.join(variables))} differs between the levels of {quoted(':'.join(group))}, "
            "and the formula has no random slope for it. Each row would count as fresh evidence of one common "
            f"effect, which overstates it."
        )
        formula = formula_with(data, model.only(arises).with_slopes().random)
        advice, cures = f"Use `{formula}`.", [Cure("Let the effect differ between them", {"formula": formula})]
        if nested := independence.formula_if_labels_restart(data, model.only(arises)):
            advice += f" But if the labels restart, so that one label stands for several subjects, use `{nested}`."
            cures.append(Cure(independence.LABELS_RESTART, {"formula": nested}))
        yield ask(("data", "formula"), question, advice, *cures, where=for_fault(table, arises))


DOUBT = Doubt(
    "random_slopes",
    Stage.MODEL,
    _find,
    arises=(
        "A tested term varies within a group, and the formula has no random slope for it. "
        "The slope could be estimated, and the data suggest that it varies."
    ),
    effect="Each row counts as fresh evidence of one common effect, which overstates it.",
    cure="Use the formula that the message writes out.",
    example={
        "data": {
            "type": "linear_model",
            "formula": "time ~ cue + (1 | id)",
            "table": {
                "time": [
                    base + effect * cued + noise
                    for base, effect in ((40, 6), (55, -2), (70, 9), (48, 1), (62, 4))
                    for cued in (0, 1)
                    for noise in (-1, 0, 1)
                ],
                "cue": (["absent"] * 3 + ["present"] * 3) * 5,
                "id": [subject for subject in range(1, 6) for _ in range(6)],
            },
        }
    },
)
