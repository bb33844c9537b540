import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple, Self

import numpy as np

from schemas.data.association.pairs import PairsSummary
from schemas.data.listing import Listing, Purpose
from schemas.data.summary import TableUse, TextPieces
from schemas.parameter import Parameter
from schemas.wire.fields import Number, Numbers, Whole
from schemas.wire.forms import Form, InputForms
from schemas.wire.record import wire


class KendallStatistic(NamedTuple):
    tau: Numbers
    n: Numbers
    z: Numbers
    """Kendall's S, the concordant less the discordant pairs, over its standard deviation under independence."""

    @classmethod
    def of(cls, x: Numbers, y: Numbers) -> Self:
        # Imported here because scipy.stats takes half a second to load, and few requests need it.
        from scipy.stats import kendalltau

        n, tau = len(x), float(kendalltau(x, y, method="asymptotic").statistic)
        (x_pairs, x_triples), (y_pairs, y_triples) = _untied(x), _untied(y)
        # The variance of S over all permutations, in a form that subtracts no large terms.
        variance = x_pairs * y_pairs / (2 * math.perm(n, 2)) + x_triples * y_triples / (9 * math.perm(n, 3))
        return cls(tau, n, tau * math.sqrt(x_pairs * y_pairs / variance) / 2)


def _from_tau(data: "KendallData") -> KendallStatistic:
    """A summary does not show its ties, so S has the variance n(n − 1)(2n + 5)/18 of untied data."""
    tau, n = np.asarray(data.tau, dtype=float), np.asarray(data.n, dtype=float)
    return KendallStatistic(data.tau, data.n, 1.5 * tau * np.sqrt(n * (n - 1) / (n + 2.5)))


def _untied(values: Numbers) -> tuple[float, float]:
    """The numbers of ordered pairs, and of ordered triples, of subjects whose values are not all equal."""
    n, counts = len(values), np.unique(values, return_counts=True)[1]
    ties = counts[counts > 1].tolist()
    pairs, triples = (math.perm(n, size) - sum(math.perm(each, size) for each in ties) for size in (2, 3))
    return float(pairs), float(triples)


def _from_raw_data(data: "KendallData") -> KendallStatistic:
    return KendallStatistic.of(*data.pairs)


class KendallData(PairsSummary, InputForms[KendallStatistic]):
    """Kendall's rank correlation, through the normal approximation to its test statistic."""

    tag = "kendall"
    listing = Listing("Kendall's rank correlation", Purpose.RELATIONS)
    table_use = TableUse("`~ x + y`")
    parameter: ClassVar = Parameter("rank correlation", lower=-1, upper=1)
    forms = (
        Form("tau", "Kendall's τ", ("tau", "n"), (), _from_tau),
        Form("raw", "Raw data", ("x", "y"), ("dropped",), _from_raw_data, PairsSummary.pair_faults),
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

    tau: Numbers | None = wire(Number(-1, 1), "The observed Kendall's τ. With many ties, give the raw data.", None)
    n: Numbers | None = wire(Whole(3), "The number of subjects with both values, not of comparisons among them.", None)

    @property
    def reading(self) -> TextPieces:
        return "tau-b, ", self.statistic.n, " pairs"

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": self.statistic.n}
