from collections.abc import Sequence
from typing import NamedTuple

from schemas.data.regression.anova_table import AnovaTableData
from schemas.data.summary import Summary
from schemas.hypotheses import LinearTest, RepeatedMeasuresTest
from service.engines.frame import Term
from service.engines.gaussian import balanced
from service.engines.gaussian.balanced import Stratum, SumOfSquares
from service.engines.linear import Scales, Submodel, masks_of
from service.handlers.regression.space import ModelSpace
from service.handlers.regression.terms import TermsModel
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue


class _TableEngine(NamedTuple):
    data: AnovaTableData
    random: Sequence[tuple[int, ...]]
    """The strata that have a random term, by their within-subject factors. The others are pooled as the residual."""

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        data, random = self
        sources, count = data.sources, data.observations
        pooled = [sources[name] for within, name in data.strata.items() if within not in random]
        df = sum(source.df for source in pooled)
        unit = sum(source.squares for source in pooled) / df

        def source(name: str, cells: int, scale: Floats, bit: int = 0) -> SumOfSquares:
            return SumOfSquares(sources[name].df, sources[name].squares / unit, count / cells * scale**2, bit)

        terms = [
            (data.within(factors), source(name, data.cells_of(factors), scales.fixed, 1 << position))
            for position, (name, factors) in enumerate(data.factors_of_terms.items())
        ]
        strata = [
            Stratum(
                source(data.strata[within], data.subjects * data.cells_of(within), scales.random),
                [term for stratum, term in terms if stratum == within],
            )
            for within in random
        ]
        residual = Stratum(SumOfSquares(df, df), [term for stratum, term in terms if stratum not in random])
        return balanced.log_bayes_factors(residual, strata, masks_of(models))


class AnovaTableModel(TermsModel[_TableEngine]):
    data_type = AnovaTableData
    scale_fields = ("scale", "random_scale")

    def __init__(self, data: AnovaTableData, test: RepeatedMeasuresTest, given: Summary | None = None) -> None:
        super().__init__(data, test, given)
        self._has_slopes = test.random_slopes is not False
        *above_residual, _ = data.strata  # the first is the subjects' own
        strata = above_residual if self._has_slopes else above_residual[:1]
        random = [Term(tuple(data.strata[within].split(":")[1:]), ("subject",)) for within in strata]
        self.space = ModelSpace([Term(tuple(name.split(":"))) for name in data.terms], random)
        self.engine = _TableEngine(data, strata)

    @property
    def settings(self) -> LinearTest:
        return super().settings.replace(random_slopes=self._has_slopes)
