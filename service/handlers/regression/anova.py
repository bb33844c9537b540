import numpy as np

from schemas.constraints import level_label
from schemas.data.regression.anova import AnovaData
from schemas.data.summary import Summary
from schemas.hypotheses import FactorialTest
from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian import unequal
from service.engines.gaussian.engine import GaussianEngine
from service.engines.linear import EffectsEngine
from service.handlers.regression.space import ModelSpace
from service.handlers.regression.terms import TermsModel
from service.handlers.regression.variances import require_equal, unequal_engine

# A comparison adds the errors of two models. Each is held to half of the allowed error.
_TOLERANCE = 5e-4


class AnovaModel(TermsModel[EffectsEngine]):
    data_type = AnovaData
    design_path = ("data", "cells")

    def __init__(self, data: AnovaData, test: FactorialTest, given: Summary | None = None) -> None:
        super().__init__(data, test, given)
        factors = {}
        for name, levels in zip(data.factors, data.levels, strict=True):
            ranks = {level: rank for rank, level in enumerate(levels)}
            codes = np.array([ranks[cell.levels[name]] for cell in data.cells])
            factors[name] = Factor(codes, [level_label(level) for level in levels])
        sizes, means = np.array([(cell.n, cell.mean) for cell in data.cells]).T
        frame = Frame(len(sizes), factors, counts=sizes)
        terms = [Term(tuple(data.factors[at] for at in each)) for each in data.factors_of_terms.values()]
        self.space = ModelSpace(terms, frame=frame, pairs=test.pairs)
        within = np.array([(cell.n - 1) * (cell.sd or 0) ** 2 for cell in data.cells])
        if data.variances == "unequal":
            self.engine = unequal_engine(self.space, means, within)
            self.allowed_error = unequal.ALLOWED_ERROR
            return
        if data.variances is None:
            require_equal(self.space, means, within)
        self.engine = GaussianEngine(frame, terms, (), means, _TOLERANCE, self.allowed_error, data.residual_squares)
