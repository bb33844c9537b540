from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from schemas.data.association.pairs import PairsSummary
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import TextPieces
from schemas.parameter import Parameter
from schemas.wire.faults import Fault
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import wire


class KendallStatistic(NamedTuple):
    tau: Numbers
    n: Numbers


def _from_raw_data(data: "KendallData") -> KendallStatistic:
    # Imported here because scipy.stats takes half a second to load, and few requests need it.
    from scipy.stats import kendalltau

    x, y = data.pairs
    return KendallStatistic(float(kendalltau(x, y, method="asymptotic").statistic), len(x))


def _raw_faults(data: "KendallData") -> list[Fault]:
    """The likelihood uses τ's variance without ties. A binary variable inflates that variance by 50% or more."""
    if faults := data.pair_faults():
        return faults
    binary = [name for name, values in zip("xy", data.pairs, strict=True) if len(set(values)) == 2]
    if not binary:
        return []
    cure = (
        "Count the four combinations, and send that `table` as a `contingency`."
        if len(binary) == 2
        else "Split the other variable into the two groups that they mark, and send those as a `mann_whitney`."
    )
    return [Fault((binary[0],), f"This has only two values, and with such ties τ overstates the evidence. {cure}")]


class KendallData(PairsSummary, InputForms[KendallStatistic]):
    """Kendall's rank correlation, through the normal approximation to its test statistic."""

    tag = "kendall"
    listing = Listing("Kendall's rank correlation", Purpose.RELATIONS)
    parameter: ClassVar = Parameter("rank correlation", lower=-1, upper=1)
    forms = (
        Form("tau", "Kendall's τ", ("tau", "n"), (), lambda data: KendallStatistic(data.tau, data.n)),
        Form("raw", "Raw data", ("x", "y"), ("dropped",), _from_raw_data, _raw_faults),
    )
    mistaken_fields: ClassVar = {
        "r": "If this is Kendall's τ, give it as `tau`. Pearson's r goes with the type `correlation`.",
        "rho": "Spearman's ρ is larger than Kendall's τ for the same data, and cannot stand for it. "
        "Give the raw `x` and `y`.",
        "w": "Kendall's W measures agreement among several raters. This type is for τ, between two variables.",
        **dict.fromkeys(("z", "t"), "Give the correlation itself, as `tau`, with `n`."),
        "controls": "A partial τ has another distribution. `correlation` takes `controls`, for Pearson's r.",
    }
    examples: ClassVar = {"Rank correlation": {"data": {"type": "kendall", "tau": 0.28, "n": 40}}}

    tau: Numbers | None = wire(Number(-1, 1), "The observed Kendall's τ. With ties, give tau-b.", None)
    n: Numbers | None = wire(Whole(3), "The number of subjects with both values, not of comparisons among them.", None)

    @property
    def reading(self) -> TextPieces:
        return "tau-b, ", self.statistic.n, " pairs"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": self.statistic.n}
