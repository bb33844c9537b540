from functools import cached_property

import numpy as np

from schemas.constraints import level_label
from schemas.data.regression.anova import AnovaData
from service.engines.frame import Factor, Frame, Term
from service.handlers.regression.observed import Observed, ObservedModel


class AnovaModel(ObservedModel):
    data_type = AnovaData
    data: AnovaData
    tolerance = 5e-4
    design_path = ("data", "cells")

    @cached_property
    def observed(self) -> Observed:
        """A row for each cell."""
        data, factors = self.data, {}
        for name, levels in zip(data.factors, data.levels, strict=True):
            ranks = {level: rank for rank, level in enumerate(levels)}
            codes = np.array([ranks[cell.levels[name]] for cell in data.cells])
            factors[name] = Factor(codes, [level_label(level) for level in levels])
        sizes, means = np.array([(cell.n, cell.mean) for cell in data.cells]).T
        terms = [Term(tuple(data.factors[at] for at in each)) for each in data.factors_of_terms.values()]
        return Observed(Frame(len(sizes), factors, counts=sizes), terms, (), means, data.residual_squares)
