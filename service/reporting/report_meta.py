"""The findings and the priors of a meta-analysis, for its report."""

import math
from collections.abc import Iterator, Sequence

from schemas.analyses.effects import EffectEstimate
from schemas.analyses.evidence import EvidenceAnswer, TermInclusion
from schemas.analyses.posterior import PosteriorAnswer
from schemas.analyses.request import Request
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.hypotheses import MetaTest, PhrasedPair, Test
from schemas.priors import PointPrior
from service.reporting import meta
from service.reporting.hypotheses import prior_in_words
from service.reporting.numbers import estimate_text, percent_text, rounded_text
from service.reporting.report_priors import prior_sentences
from service.reporting.sentences import comparison_sentence
from service.reporting.words import MAX_LISTED, counted, listed, term_in_words


def studies_in_words(data: MetaAnalysisData) -> str:
    name, count = meta.measure_name(data.measure), len(data.used)
    sources = f"from {counted(count, 'study', 'studies')}"
    if data.cluster_codes is not None:
        sources = f"in {counted(data.cluster_codes.max() + 1, 'cluster')}"
    words = f"{counted(count, 'estimate')} of the {name}, {sources}"
    if dropped := len(data.studies) - count:
        words += (
            f", after leaving out {counted(dropped, 'study', 'studies')} in which nobody or everybody had the event"
        )
    if corrected := sum(study.is_corrected for study in data.used):
        words += f". We added 1/2 to each cell of {counted(corrected, 'table')} with an empty cell"
    return words


def model_in_words(data: MetaAnalysisData) -> str:
    clusters = ", within and between clusters" * (data.cluster_codes is not None)
    moderators = f", and they may depend on {listed(list(data.moderators))}" if data.moderators else ""
    return f"Any differences among the true effects were taken to be normal{clusters}{moderators}."


def _term_sentence(term: TermInclusion, present: str, absent: str) -> Iterator[str]:
    if not math.isnan(log_factor := term.log_bayes_factor):
        pair = PhrasedPair(numerator=present, denominator=absent, phrases=(present, absent))
        yield comparison_sentence(pair, log_factor, (log_factor > 0) - (log_factor < 0))


def _direction_sentence(request: Request, posterior: PosteriorAnswer) -> Iterator[str]:
    """Only where the prior was even-handed, so that the direction is the data's."""
    test = request.test or MetaTest.blank()
    if not (posterior.effect and isinstance(test, MetaTest)) or request.hypotheses or test.prior:
        return
    if test.side == "two-sided" and not (test.null_value or test.null_interval):
        positive = posterior.effect.probability_positive
        scale = meta.Scale.of(posterior.measure, ())
        sides = ("below 1", "above 1") if scale.kind == "ratio" else ("negative", "positive")
        chance = percent_text(min(max(positive, 1 - positive), 0.9999))
        yield f"Given an effect, the probability that the {scale.name} is {sides[positive > 0.5]} is {chance}."


def _moderator_sentence(effects: Sequence[EffectEstimate], measure: str | None) -> str:
    term, times = effects[0].term, 1
    if effects[0].level is None:
        places = [f"for each unit of {term}"]
    elif len(effects) == 2:
        # Two levels lie equally far from their mean, so their difference is twice the second's distance.
        places, effects, times = [f"from {effects[0].level} to {effects[1].level}"], effects[1:], 2
    else:
        places = [f"for {each.level}" for each in effects]
    scale = meta.Scale.of(measure, (times * end for each in effects for end in each.interval))
    if scale.kind != "ratio":
        scale = meta.Scale(meta.measure_name(measure))
    sizes = [
        f"{estimate_text(*scale.estimate(times * each.median, [times * end for end in each.interval]))} {place}"
        for each, place in zip(effects[:MAX_LISTED], places, strict=False)
    ]
    sizes += [f"other amounts for {len(effects) - MAX_LISTED:,} more levels"] * (len(effects) > MAX_LISTED)
    verb = "is multiplied by" if scale.kind == "ratio" else "changes by"
    return f"If {term} matters, the {'overall ' * (len(effects) > 2)}{scale.name} {verb} {listed(sizes)}."


def finding_sentences(request: Request, evidence: EvidenceAnswer, posterior: PosteriorAnswer | None) -> Iterator[str]:
    """What follows the first comparison: each question's Bayes factor, and then its estimate."""
    data = request.subject
    assert isinstance(data, MetaAnalysisData)
    terms = {each.term: each for each in evidence.inclusion or ()}
    if "effect" in terms and len(request.hypotheses or ()) > 2:
        yield from _term_sentence(terms["effect"], "an effect", "no effect")
    if posterior:
        yield from meta.effect_sentences(posterior)
        yield from _direction_sentence(request, posterior)
    if "heterogeneity" in terms:
        yield from _term_sentence(terms["heterogeneity"], "heterogeneity", "no heterogeneity")
    if posterior:
        yield from meta.heterogeneity_sentences(posterior)
        yield from meta.prediction_sentences(posterior)
    if "publication_bias" in terms:
        bias = term_in_words("publication_bias")
        yield from _term_sentence(terms["publication_bias"], bias, f"no {bias}")
    if data.publication_bias:
        yield f"All results allow for that bias, which was taken to favor {_favored(data)}."
    elif not meta.bias_caveat(data):  # otherwise the first comparison has said so
        yield "The results are not adjusted for publication bias."
    for name in data.moderators or ():
        if name in terms:
            yield from _term_sentence(terms[name], f"moderation by {name}", f"no moderation by {name}")
        if effects := [each for each in (posterior and posterior.moderators) or () if each.term == name]:
            yield _moderator_sentence(effects, data.measure)


def _favored(data: MetaAnalysisData) -> str:
    if data.parameter.is_log_ratio:
        return f"ratios {'above' if data.publication_bias == 'positive' else 'below'} 1"
    return f"{data.publication_bias} estimates"


def _shared_priors(data: MetaAnalysisData, settings: Test | None) -> Iterator[str]:
    """The priors that every hypothesis has."""
    if data.cluster_codes is not None:
        yield "uniform for the share of τ² that lies between clusters"
    if isinstance(settings, MetaTest) and (scale := settings.moderator_scale):
        yield (
            f"normal for moderators, with a standard deviation of {rounded_text(scale)} for a difference between two "
            f"levels and {rounded_text(scale / 2)} for a standardised slope"
        )
    if data.publication_bias:
        yield "those of Bartoš et al. (2023) for the six selection models, PET and PEESE"


def prior_sentences_of(request: Request, evidence: EvidenceAnswer) -> Iterator[str]:
    data, test = request.subject, request.test or MetaTest.blank()
    assert isinstance(data, MetaAnalysisData)
    assert isinstance(test, MetaTest)
    priors = list(_shared_priors(data, evidence.test))
    optional = ["publication bias"] * bool(data.publication_bias) + ["each moderator"] * bool(data.moderators)
    if request.hypotheses:
        priors += [f"even odds on {listed(optional)}"] if optional else []
        yield from prior_sentences(request, evidence.hypotheses, evidence, priors)
        return
    null, effect, *_, random = evidence.hypotheses
    assert null.prior and effect.prior and random.heterogeneity
    against = ""
    if not (isinstance(null.prior, PointPrior) and null.prior.value == 0):
        against = f", against a null that was {prior_in_words(null.prior)}"
    priors[:0] = [
        f"{prior_in_words(effect.prior)} for the overall {meta.measure_name(data.measure)}{against}",
        f"{prior_in_words(random.heterogeneity)} for τ",
    ]
    is_even = test.prior_odds in (None, 1)
    odds = f"even odds on {listed(['an effect'] * is_even + ['heterogeneity', *optional])}"
    if not is_even:
        odds = f"odds of {rounded_text(test.prior_odds or 1)} to 1 on an effect, and {odds}"
    yield f"The priors were {'; '.join(priors)}; and {odds}."
