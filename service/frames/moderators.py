"""A meta-analysis's moderators, which are read by the rules for a linear model's predictors."""

import numpy as np

from schemas.data.meta.meta_analysis import MetaAnalysisData
from service.engines.frame import Factor, Frame


def moderator_frame(data: MetaAnalysisData) -> Frame:
    """The moderators of the studies that are used. At an early look, one of them may be constant."""
    factors, covariates = {}, {}
    for name in data.moderators or ():
        cells = [study.moderators[name] for study in data.used]
        if isinstance(cells[0], str):
            present = dict.fromkeys(cells)
            levels = [level for level in (data.levels or {}).get(name, present) if level in present]
            factors[name] = Factor(np.array([levels.index(cell) for cell in cells]), levels)
        else:
            covariates[name] = np.array(cells, dtype=float)
    return Frame(len(data.used), factors, covariates)
