"""The kinds of data, a file for each."""

from schemas.data.anova import AnovaData
from schemas.data.anova_table import AnovaTableData
from schemas.data.contingency import ContingencyData
from schemas.data.meta_analysis import MetaAnalysisData
from schemas.data.one_way_anova import OneWayAnovaData
from schemas.data.pooled import SINGLE_STUDIES, PooledData
from schemas.data.regression import RegressionData
from schemas.data.regression_matrix import RegressionMatrixData
from schemas.record import Union

DATA = Union(
    "Data",
    "A summary of the data, tagged by its `type`.",
    (
        *SINGLE_STUDIES.variants,
        PooledData,
        MetaAnalysisData,
        ContingencyData,
        OneWayAnovaData,
        RegressionData,
        RegressionMatrixData,
        AnovaData,
        AnovaTableData,
    ),
)
