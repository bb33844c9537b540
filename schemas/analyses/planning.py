"""The request and the answer of `/v1/study`: the study behind some data, to predict or to plan from."""

from collections.abc import Iterator
from typing import ClassVar

from schemas.analyses.studies import STUDIES, Study
from schemas.data.registry import SINGLE_STUDIES
from schemas.data.subsets import some_data
from schemas.data.summary import Summary
from schemas.wire.faults import Fault
from schemas.wire.fields import Number
from schemas.wire.forms import listed
from schemas.wire.loading import Tagged
from schemas.wire.record import Record, wire

STUDY_OF_TYPE = {kind.tag: kind for kind in STUDIES.variants if issubclass(kind, Study)}


class StudyOfDataRequest(Record):
    """Data in any of their forms."""

    examples: ClassVar = {
        "Two means": {"data": {"type": "t_test", "mean1": 12, "sd1": 3, "n1": 20, "mean2": 10, "sd2": 3, "n2": 20}}
    }

    data: Summary = wire(
        some_data(SINGLE_STUDIES, "cannot give a study to plan", [*map(str, STUDY_OF_TYPE)]), "What was observed."
    )

    def check_has_study(self) -> Iterator[Fault]:
        if self.data.tag not in STUDY_OF_TYPE:
            yield Fault(("data", "type"), f"Only {listed(map(str, STUDY_OF_TYPE))} data have a study to plan.")
        elif getattr(self.data, "measure", None) == "risk_difference":
            yield Fault(("data", "measure"), "Plan a risk difference as an estimate with a standard error.")


class StudyOfData(Record):
    """The data, as a study and its outcome."""

    study: Study = wire(Tagged(STUDIES), "The `study` for predictions and designs.")
    observed: float = wire(Number(), "Its outcome, as `observed` for predictions. For a ratio, the log.")
