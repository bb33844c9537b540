import math
from collections.abc import Sequence

import numpy as np

from schemas.data.regression.regression_matrix import RegressionMatrixData
from schemas.hypotheses import SubsetsTest
from service.engines.gaussian import subsets
from service.handlers.regression.linear import REGRESSION_SCALES, TermsModel
from service.numerics.arrays import Indices, floats
from service.numerics.log_value import LogValue


class RegressionMatrixModel(TermsModel):
    data_type = RegressionMatrixData
    data: RegressionMatrixData
    test: SubsetsTest
    named_scales = REGRESSION_SCALES

    @property
    def terms(self) -> Sequence[str]:
        return self.data.terms

    def weight_of_size(self, size: int) -> float:
        return 1 / math.comb(len(self.terms), size) if self.test.model_prior == "beta_binomial" else 1.0

    def log_bayes_factors(self, models: Indices) -> LogValue:
        data, scale = self.data, self.scale
        order = [data.variables.index(name) for name in (*data.terms, data.outcome)]
        matrix = np.array(data.correlations)[np.ix_(order, order)]
        matrix = (matrix + matrix.T) / 2
        np.fill_diagonal(matrix, 1)
        return subsets.log_bayes_factors(matrix, floats(data.n), scale, models)
