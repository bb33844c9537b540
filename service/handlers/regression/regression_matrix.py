import numpy as np

from schemas.data.regression.regression_matrix import RegressionMatrixData
from schemas.data.summary import Summary
from schemas.hypotheses import SubsetsTest
from service.engines.frame import Term
from service.engines.gaussian.subsets import SubsetsEngine
from service.handlers.regression.scales import REGRESSION_SCALES
from service.handlers.regression.space import ModelSpace
from service.handlers.regression.terms import TermsModel
from service.numerics.arrays import floats


class RegressionMatrixModel(TermsModel[SubsetsEngine]):
    data_type = RegressionMatrixData
    named_scales = REGRESSION_SCALES

    def __init__(self, data: RegressionMatrixData, test: SubsetsTest, given: Summary | None = None) -> None:
        super().__init__(data, test, given)
        order = [data.variables.index(name) for name in (*data.terms, data.outcome)]
        matrix = np.array(data.correlations)[np.ix_(order, order)]
        matrix = (matrix + matrix.T) / 2
        np.fill_diagonal(matrix, 1)
        terms = [Term((name,)) for name in data.terms]
        self.space = ModelSpace(terms, is_factorial=False, model_prior=test.model_prior)
        self.engine = SubsetsEngine(matrix, floats(data.n))
