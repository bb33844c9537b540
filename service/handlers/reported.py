"""The model of a batch of reported results."""

from collections.abc import Sequence
from typing import NoReturn

from schemas.data.reported.reported import ReportedData
from schemas.hypotheses import Hypothesis
from service.handlers.model import Candidate, Model, Variation

_NO_DATA = "Each text is weighed by the model of the type that it is read into."


class MixedRowsModel(Model[Candidate]):
    """The hypotheses' names and weights for a batch of reported results, whose rows may differ in data type."""

    data_type = ReportedData
    kind = "relative"
    priors_follow_data = True

    def default_hypotheses(self) -> Sequence[Candidate]:
        return [Candidate("H0", 1.0), Candidate("H1", self.test.prior_odds or 1.0)]

    def candidate(self, hypothesis: Hypothesis) -> Candidate:
        return Candidate(hypothesis.name, hypothesis.prior_weight)

    def log_marginals(self, hypotheses: Sequence[Candidate]) -> NoReturn:
        raise TypeError(_NO_DATA)

    def sensitivity(self, hypotheses: Sequence[Candidate], variation: Variation) -> NoReturn:
        raise TypeError(_NO_DATA)
