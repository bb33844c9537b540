"""The kinds of data, a file for each."""

from schemas.data.binomial import BinomialData
from schemas.data.estimate import EstimateData
from schemas.data.poisson import PoissonData
from schemas.data.t_test import TTestData
from schemas.record import Union

DATA = Union(
    "Data",
    "A summary of the data, tagged by its `type`.",
    (BinomialData, PoissonData, TTestData, EstimateData),
)
