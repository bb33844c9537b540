"""Inclusion Bayes factors: the models that have a term, against those that lack it."""

from collections.abc import Sequence

import numpy as np

from schemas.analyses.evidence import STRENGTHS, TermInclusion
from service.analyses.weighing import Weighing, strength
from service.engines.verdict import Verdict
from service.handlers.model import Inclusion
from service.numerics.arrays import Flags, Floats
from service.numerics.log_value import log_sum_exp
from service.reporting.numbers import ratio_text


def term_inclusions(inclusions: Sequence[Inclusion], weighing: Weighing) -> list[TermInclusion]:
    prior, posterior = weighing.weights, weighing.probabilities[:, 0]
    log_joint = weighing.log_joint[:, 0]

    def log_factor(top: Flags, bottom: Flags) -> float:
        if not top.any() or not bottom.any():
            return np.nan
        first, second = (log_sum_exp(log_joint[side]) - np.log(prior[side].sum()) for side in (top, bottom))
        return float(first - second)

    def probability(weights: Floats, side: Flags) -> float:
        return float(weights[side].sum() / (weights[side].sum() + weights[~side].sum()))

    found = []
    for term, has_term, matched in inclusions:
        log_bayes_factor = log_factor(has_term, ~has_term)
        log_matched = log_bayes_factor if matched is None else log_factor(*matched)
        found.append(
            TermInclusion(
                term=term,
                prior_probability=probability(prior, has_term),
                posterior_probability=probability(posterior, has_term),
                bayes_factor=float(np.exp(log_bayes_factor)),
                log_bayes_factor=log_bayes_factor,
                bayes_factor_text=ratio_text(log_bayes_factor),
                matched_bayes_factor=float(np.exp(log_matched)),
                matched_log_bayes_factor=log_matched,
                matched_bayes_factor_text=ratio_text(log_matched),
                matched_strength=_strength(log_matched),
            )
        )
    return found


def _strength(log_factor: float) -> str | None:
    if np.isnan(log_factor):
        return None
    return STRENGTHS[strength(Verdict(log_factor, error=0.0, is_sound=True, direction=int(np.sign(log_factor))))]
