from collections.abc import Sequence

from schemas.data.regression.one_way_anova import OneWayAnovaData
from service.engines.gaussian.one_g import OneGLikelihood
from service.handlers.regression.one_block import OneBlockModel
from service.numerics.arrays import Floats, floats
from service.numerics.log_value import LogValue


class OneWayAnovaModel(OneBlockModel):
    data_type = OneWayAnovaData
    data: OneWayAnovaData

    @property
    def phrases(self) -> Sequence[str]:
        return "no difference", "a difference between the groups"

    def log_bayes_factor(self, scale: Floats) -> LogValue:
        df1, df2 = map(floats, self.data.degrees_of_freedom)
        group_size = (df1 + df2 + 1) / (df1 + 1)
        return OneGLikelihood(df1, df1 + df2, self.data.f * df1 / df2, group_size * scale**2).log_bayes_factor()
