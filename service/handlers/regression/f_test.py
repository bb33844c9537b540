from schemas.data.regression.f_test import FTestData
from service.engines.gaussian.one_g import OneGLikelihood
from service.handlers.regression.one_block import OneBlockModel
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue


class FTestModel(OneBlockModel):
    data_type = FTestData
    data: FTestData

    def log_bayes_factor(self, scale: Floats) -> LogValue:
        f, df1, df2, size = map(floats, (self.data.f, self.data.df1, self.data.df2, self.data.per_level))
        return OneGLikelihood(df1, df1 + df2, f * df1 / df2, size * scale**2).log_bayes_factor()
