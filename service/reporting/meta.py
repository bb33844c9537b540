"""The estimates of a meta-analysis in words, on the scale that readers of its measure expect."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from schemas.analyses.posterior import PosteriorAnswer
from schemas.data.meta.effect_sizes import LOG_RATIOS
from schemas.data.meta.meta_analysis import MetaAnalysisData
from service.reporting.numbers import estimate_text, level_text, rounded_text
from service.reporting.sentences import LARGEST_LOG_RATIO, estimate_sentence
from service.reporting.words import capitalized

_ENOUGH_TO_SHOW_BIAS = 10
"""The usual rule of thumb: with fewer studies, publication bias can hardly be told from chance."""
_NAMES: dict[str | None, str] = {
    None: "effect",
    "smd": "standardised mean difference",
    "fisher_z": "Fisher z",
}


def measure_name(measure: str | None) -> str:
    """The scale of the estimates and of the priors, such as "log odds ratio"."""
    return _NAMES.get(measure) or str(measure).replace("_", " ")


class Scale(NamedTuple):
    """The scale on which effects are shown."""

    name: str
    kind: str = "plain"
    """`plain`, `ratio` or `correlation`."""

    @classmethod
    def of(cls, measure: str | None, values: Iterable[float]) -> "Scale":
        """Ratios are shown as ratios, unless one of these `values` is too large for that."""
        if measure in LOG_RATIOS and all(abs(each) < LARGEST_LOG_RATIO for each in values):
            return cls(measure_name(measure).removeprefix("log "), "ratio")
        return cls("correlation", "correlation") if measure == "fisher_z" else cls(measure_name(measure))

    def shown(self, value: float) -> float:
        return math.exp(value) if self.kind == "ratio" else math.tanh(value) if self.kind == "correlation" else value

    def estimate(self, median: float, interval: Sequence[float]) -> tuple[float, list[float]]:
        return self.shown(median), [self.shown(end) for end in interval]


def bias_caveat(data: MetaAnalysisData) -> str | None:
    if data.publication_bias:
        return "This is adjusted for publication bias."
    return "This is not adjusted for publication bias." if len(data.used) >= _ENOUGH_TO_SHOW_BIAS else None


def _opening(answer: PosteriorAnswer) -> str:
    return capitalized(answer.condition or "averaged over the hypotheses")


def effect_sentences(answer: PosteriorAnswer) -> Iterator[str]:
    found = answer.effect or answer.averaged
    scale = Scale.of(answer.measure, found.interval)
    subject = f"{_opening(answer)}, the overall {scale.name}"
    if found.interval[0] == found.interval[1]:
        yield f"{subject} is {rounded_text(scale.shown(found.median))}."
        return
    if answer.moderators:
        subject += ", at the mean of the moderators,"
    yield estimate_sentence(subject, *scale.estimate(found.median, found.interval), answer.level)
    if scale.kind == "correlation":
        yield f"As Fisher's z, that is {estimate_text(found.median, found.interval)}."


def heterogeneity_sentences(answer: PosteriorAnswer) -> Iterator[str]:
    if (found := answer.heterogeneity) and found.interval[0] < found.interval[1]:
        subject = f"Where the true {measure_name(answer.measure)} varies between studies, its standard deviation τ"
        yield estimate_sentence(subject, found.median, found.interval, answer.level)


def prediction_sentences(answer: PosteriorAnswer) -> Iterator[str]:
    if (found := answer.prediction) and found.interval[0] < found.interval[1]:
        scale = Scale.of(answer.measure, found.interval)
        ends = estimate_text(*scale.estimate(found.median, found.interval), "{1} to {2}")
        yield (
            f"{_opening(answer)}, the {level_text(answer.level)} prediction interval for the "
            f"true {scale.name} in a new study is {ends}."
        )


def posterior_summary(answer: PosteriorAnswer) -> str:
    return " ".join([*effect_sentences(answer), *heterogeneity_sentences(answer), *prediction_sentences(answer)])
