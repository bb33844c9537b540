from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, cast

from schemas.data.listing import Listing, Purpose
from schemas.data.registry import SINGLE_STUDIES
from schemas.data.subsets import some_data
from schemas.data.summary import ParameterSummary, Summary, TextPieces
from schemas.hypotheses import ParameterTest
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Numbers
from schemas.wire.loading import Tagged
from schemas.wire.record import Union, wire

_NO_SIGN = "Studies may agree or conflict, and a p or an F does not say which. Give each `t`, with its sign."


class PooledData(ParameterSummary):
    """Independent studies of one type that share one value of its parameter."""

    tag = "pooled"
    listing = Listing("Studies that share one effect", Purpose.STUDIES)
    is_single_study = False
    design_attributes = ("parameter",)
    type_sets_hypotheses = False
    examples: ClassVar = {
        "Pooled studies": {
            "data": {
                "type": "pooled",
                "studies": [{"type": "t_test", "t": 2.1, "n1": 30}, {"type": "t_test", "d": 0.41, "n1": 55}],
            }
        },
        "Replication": {
            "data": {"type": "t_test", "t": 2.4, "n1": 80, "n2": 80},
            "given": {"type": "t_test", "t": 2.6, "n1": 20, "n2": 22},
        },
    }

    studies: Sequence[ParameterSummary] = wire(
        Many(some_data(SINGLE_STUDIES, "cannot be pooled"), 1, 1000), "The studies, each with its type."
    )

    @property
    def parameter(self) -> Parameter:
        return self.studies[0].parameter

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        return self.studies[0].test_faults(test)

    @property
    def parts(self) -> Sequence[ParameterSummary]:
        return self.studies

    def questions(self) -> Iterator[Fault]:
        for index, study in enumerate(self.studies):
            yield from (fault.under("studies", index) for fault in study.questions())

    def check_one_parameter(self) -> Iterator[Fault]:
        for index, study in enumerate(self.studies):
            yield Fault(("studies", index), _NO_SIGN, not study.has_sign)
            yield from (
                fault.under("studies", index) for fault in _other_parameter(study, self.studies[0], "the first")
            )

    @property
    def reading(self) -> TextPieces:
        return len(self.studies), f" {self.studies[0].tag} studies with one {self.parameter.name}"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"number of studies": len(self.studies)} | {
            name: sum(study.running_totals.get(name, 0) for study in self.studies)
            for name in self.studies[0].running_totals
        }


EARLIER_DATA = Union("EarlierData", "One study, or several pooled.", (*SINGLE_STUDIES.variants, PooledData))


def earlier_data() -> Tagged:
    return some_data(EARLIER_DATA, "cannot be `given` as earlier data")


def _other_parameter(study: ParameterSummary, first: ParameterSummary, called: str) -> Iterator[Fault]:
    if study.tag != first.tag:
        yield Fault(("type",), f"This must be about the same parameter as {called}: give `{first.tag}` data.")
    elif study.parameter != first.parameter:
        detail = f"This is about a {study.parameter.name}, and {called} about a {first.parameter.name}."
        yield Fault((), f"{detail} Give both in the same way.")


def given_faults(data: Summary, given: Summary | None) -> Iterator[Fault]:
    if given is None or data.is_converted:
        return
    if type(data) not in EARLIER_DATA.variants:
        takers = ", ".join(str(kind.tag) for kind in EARLIER_DATA.variants)
        yield Fault(("given",), f"`{data.tag}` data takes no `given`. These do: {takers}.")
        return
    if not (data.has_sign and given.has_sign):
        yield Fault(("given",), _NO_SIGN)
    now, before = (cast(ParameterSummary, each.parts[0]) for each in (data, given))
    yield from (fault.under("given") for fault in _other_parameter(before, now, "the data"))
