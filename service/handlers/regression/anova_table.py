from collections.abc import Mapping, Sequence

from schemas.data.regression.anova_table import AnovaTableData
from schemas.hypotheses import RepeatedMeasuresTest
from service.engines.frame import Term
from service.engines.gaussian import balanced
from service.engines.gaussian.balanced import Line, Stratum
from service.handlers.regression.linear import FactorialModel
from service.numerics.arrays import Floats, Indices, floats
from service.numerics.log_value import LogValue


class AnovaTableModel(FactorialModel):
    data_type = AnovaTableData
    data: AnovaTableData
    test: RepeatedMeasuresTest

    @property
    def scale_fields(self) -> tuple[str, ...]:
        return "scale", "random_scale"

    @property
    def variables_of_terms(self) -> Mapping[str, frozenset[int]]:
        return {name: frozenset(factors) for name, factors in self.data.factors_of_terms.items()}

    @property
    def settings(self) -> RepeatedMeasuresTest:
        test = self.test
        random_scale = 1.0 if test.random_scale is None else test.random_scale
        filled = {"random_scale": random_scale, "random_slopes": test.random_slopes is not False}
        return test.replace(**vars(super().settings) | filled)

    @property
    def _random_strata(self) -> Sequence[tuple[int, ...]]:
        """By their within-subject factors. The last stratum is the residual, and the first is the subjects'."""
        *lower, _ = self.data.strata
        return lower if self.settings.random_slopes else lower[:1]

    @property
    def common_terms(self) -> Sequence[Term]:
        return [Term(tuple(self.data.strata[within].split(":")[1:]), ("subject",)) for within in self._random_strata]

    def log_bayes_factors(self, models: Indices) -> LogValue:
        data, test, scale = self.data, self.settings, self.scale
        sources, count, random = data.sources, data.observations, self._random_strata
        joined = [sources[name] for within, name in data.strata.items() if within not in random]
        df = sum(source.df for source in joined)
        unit = sum(source.squares for source in joined) / df

        def line(name: str, stretch: Floats, bit: int = 0) -> Line:
            return Line(sources[name].df, sources[name].squares / unit, stretch, bit)

        terms = [
            (data.within(factors), line(name, count / data.cells_of(factors) * scale**2, 1 << position))
            for position, (name, factors) in enumerate(data.factors_of_terms.items())
        ]
        strata = [
            Stratum(
                line(
                    data.strata[within],
                    count / (data.subjects * data.cells_of(within)) * floats(test.random_scale) ** 2,
                ),
                [term for home, term in terms if home == within],
            )
            for within in random
        ]
        residual = Stratum(Line(df, df), [term for home, term in terms if home not in random])
        return balanced.log_bayes_factors(residual, strata, models)
