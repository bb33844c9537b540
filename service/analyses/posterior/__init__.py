"""What the data say about a parameter, or about the effects in a model."""

from schemas.analyses.posterior import PosteriorRequest
from schemas.wire.record import Record
from service.analyses.posterior import arms, effects, meta_analysis, parameter
from service.dispatch import resolve
from service.handlers.counts.proportions import ProportionsModel
from service.handlers.meta.meta_analysis import MetaAnalysisModel
from service.handlers.regression.terms import TermsModel


def posterior(request: PosteriorRequest) -> Record:
    question = resolve(request)
    match question.model:
        case TermsModel():
            return effects.describe(question, request)
        case ProportionsModel():
            return arms.describe(question, request)
        case MetaAnalysisModel():
            return meta_analysis.describe(question, request)
    return parameter.describe(question, request)
