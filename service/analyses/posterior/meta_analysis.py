"""The posteriors of a meta-analysis's mean effect and heterogeneity, with each study's confidence interval."""

import math

from scipy import special

from schemas.analyses.posterior import Heterogeneity, PosteriorAnswer, PosteriorRequest, PosteriorSummary, StudyInterval
from schemas.priors import PointPrior
from service.analyses.posterior.parameter import describe_weighed, require_resolved, summaries
from service.analyses.weighing import weigh_one
from service.dispatch import Question
from service.engines.univariate.posterior import PosteriorDistribution
from service.handlers.meta.meta_analysis import MetaAnalysisModel
from service.reporting.sentences import estimate_sentence

_NONE = PosteriorSummary(mean=0.0, sd=0.0, median=0.0, interval=(0.0, 0.0))


def describe(question: Question[MetaAnalysisModel], request: PosteriorRequest) -> PosteriorAnswer:
    weighing, level = weigh_one(question), request.level
    answer = describe_weighed(question, request, weighing)
    posteriors, averaged, probability = [], [], 0.0
    for hypothesis, found, log_share in zip(
        question.hypotheses, answer.posteriors, weighing.log_joint.ravel().tolist(), strict=True
    ):
        prior, own = hypothesis.heterogeneity, None
        if isinstance(prior, PointPrior) and prior.value == 0:
            own = _NONE
        elif log_share > -math.inf:
            tau = question.model.heterogeneity_under(hypothesis)
            require_resolved(tau, hypothesis.name)
            own, probability = PosteriorSummary(**summaries(tau, request)), probability + found.probability
            averaged += [(part, log_weight + log_share) for part, log_weight in tau.weighted()]
        posteriors.append(found.replace(heterogeneity=own))
    overall = summaries(PosteriorDistribution.normalised(averaged), request) if averaged else vars(_NONE)
    heterogeneity, summary = Heterogeneity(**overall, probability=min(probability, 1.0)), answer.summary
    if heterogeneity.sd != 0:
        subject = "Where effects vary, the heterogeneity"
        summary += " " + estimate_sentence(subject, heterogeneity.median, heterogeneity.interval, level)
    studies = _studies(question.model, level)
    return answer.replace(
        summary=summary,
        posteriors=posteriors,
        heterogeneity=heterogeneity,
        studies=studies,
        measure=question.model.data.measure,
    )


def _studies(model: MetaAnalysisModel, level: float) -> list[StudyInterval]:
    score, rows = -float(special.ndtri((1 - level) / 2)), []
    for number, study in enumerate(model.data.studies, 1):
        estimate, se = study.statistic
        interval = estimate - score * se, estimate + score * se
        rows.append(StudyInterval(label=study.label or f"Study {number}", estimate=estimate, se=se, interval=interval))
    return rows
