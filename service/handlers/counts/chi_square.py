from schemas.data.counts.chi_square import ChiSquareData
from service.engines.gaussian.one_g import OneGLikelihood
from service.handlers.regression.one_block import OneBlockModel
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue

# χ² / df is F with infinite denominator degrees of freedom. With this many, the two agree to double precision.
_INFINITE_DF = floats(2.0**160)


class ChiSquareModel(OneBlockModel):
    data_type = ChiSquareData
    data: ChiSquareData

    def log_bayes_factor(self, scale: Floats) -> LogValue:
        statistic, df, n = map(floats, (self.data.chi_square, self.data.df, self.data.n))
        return OneGLikelihood(df, _INFINITE_DF, statistic / _INFINITE_DF, n / (df + 1) * scale**2).log_bayes_factor()
