"""The model of each data type. Importing a model here registers it, under its `data_type`."""

# ruff: noqa: F401

from typing import Any

from schemas.data.summary import Summary
from service.handlers.association.correlation import CorrelationModel
from service.handlers.association.kendall import KendallModel
from service.handlers.counts.binomial import BinomialModel
from service.handlers.counts.chi_square import ChiSquareModel
from service.handlers.counts.contingency import ContingencyModel
from service.handlers.counts.multinomial import MultinomialModel
from service.handlers.counts.poisson import PoissonModel
from service.handlers.counts.proportions import ProportionsModel
from service.handlers.counts.two_proportions import TwoProportionsModel
from service.handlers.counts.two_rates import TwoRatesModel
from service.handlers.means.estimate import EstimateModel
from service.handlers.means.t_test import TTestModel
from service.handlers.meta.meta_analysis import MetaAnalysisModel
from service.handlers.model import MODELS, Model
from service.handlers.ranks.rank_tests import MannWhitneyModel, SignedRankModel
from service.handlers.regression.anova import AnovaModel
from service.handlers.regression.anova_table import AnovaTableModel
from service.handlers.regression.f_test import FTestModel
from service.handlers.regression.linear_model import LinearModelModel
from service.handlers.regression.one_way_anova import OneWayAnovaModel
from service.handlers.regression.regression import RegressionModel
from service.handlers.regression.regression_matrix import RegressionMatrixModel
from service.handlers.reported import MixedRowsModel


def model_for(data: Summary) -> type[Model[Any]]:
    """Pooled studies take the model of their type."""
    return MODELS[type(data.parts[0])]
