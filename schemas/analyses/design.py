"""The request and the answer of `/v1/design`."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

from schemas.analyses.evidence import ComparingAnswer
from schemas.analyses.request import doubled_names
from schemas.analyses.studies import STUDIES, CorrelationStudy, Study, StudyRequest, TTestStudy, TwoProportionsStudy
from schemas.data.means.t_design import Sizes
from schemas.hypotheses import MAX_HYPOTHESES
from schemas.priors import PRIORS, PointPrior, Prior
from schemas.wire.faults import Fault
from schemas.wire.fields import Many, Number, Text, evidence_threshold, label, raw_scale
from schemas.wire.loading import Nested, Tagged
from schemas.wire.record import Record, needs, wire

MAX_LOOKS = 1000
_SMALLEST_PLAUSIBLE_RATIO = 0.5
"""A truth from here up could be a ratio that was sent in place of its log."""


class Truth(Record):
    """A way that the world may be."""

    name: str = wire(label(), "A name that no other truth has.")
    prior: Prior | None = wire(Tagged(PRIORS), "The distribution that the parameter is drawn from.", None)
    treatment_rate: float | None = wire(
        Number(1e-9, 1 - 1e-9),
        "For an A/B test, in place of `prior`: the treatment's true chance of success, such as 0.024.",
        None,
    )

    def check_one_form(self) -> Iterator[Fault]:
        if self.prior is None and self.treatment_rate is None:
            yield Fault(("prior",), "A truth needs a `prior` or, for an A/B test, a `treatment_rate`.", code="required")
        elif self.prior is not None and self.treatment_rate is not None:
            yield Fault(("treatment_rate",), "Give `prior` or `treatment_rate`, but not both.")

    def prior_in(self, study: Study) -> Prior:
        """The distribution of the study's parameter, however the truth was given."""
        if self.prior is not None:
            return self.prior.completed_for(study.blank_data.parameter)
        assert isinstance(study, TwoProportionsStudy)
        assert self.treatment_rate is not None
        treatment, control = (rate / (1 - rate) for rate in (self.treatment_rate, study.control_rate))
        return PointPrior(value=math.log(treatment / control))


class Target(Record):
    """The chance of compelling evidence that the study must have."""

    truth: str = wire(label(), "The name of the truth under which it must.")
    favors: str = wire(label(), "The hypothesis that the evidence must favor.")
    probability: float = wire(Number(0.001, 0.9999), "The chance.")


class DesignRequest(StudyRequest):
    """A planned study, and the truths under which to judge it."""

    examples: ClassVar = {
        "Chances of a planned study": {"study": {"type": "t_test", "n1": 100, "n2": 100}, "threshold": 6},
        "Sample size": {
            "study": {"type": "t_test", "n1": 20, "n2": 20},
            "threshold": 6,
            "truths": [{"name": "expected", "prior": {"type": "point", "value": 0.5}}],
            "target": {"truth": "expected", "favors": "H1", "probability": 0.95},
        },
        "Stopping early": {
            "study": {"type": "t_test", "n1": 100, "n2": 100},
            "test": {"alternative": "greater"},
            "looks": [20, 40, 60, 80, 100],
        },
        "Users for an A/B test": {
            "study": {
                "type": "two_proportions",
                "treatment_trials": 1000,
                "control_trials": 1000,
                "control_rate": 0.02,
            },
            "test": {"scale": 0.2},
            "truths": [{"name": "a lift of a fifth", "treatment_rate": 0.024}],
            "target": {"truth": "a lift of a fifth", "favors": "H1", "probability": 0.8},
        },
    }

    threshold: float = wire(evidence_threshold(), "The Bayes factor, either way, that counts as compelling.", 10.0)
    truths: Sequence[Truth] | None = wire(
        Many(Nested(Truth), 1, MAX_HYPOTHESES), "Default: the denominator, and then the numerator.", None
    )
    target: Target | None = wire(
        Nested(Target),
        "Asks for the smallest study that reaches it. For counts, the next ten sizes must reach it too.",
        None,
    )
    looks: Sequence[float] | None = wire(
        Many(raw_scale(), 1, MAX_LOOKS),
        "Rising values of the study's first size, at which it stops if the evidence is compelling. "
        "Other sizes keep their ratio to it, and the last look is the study.",
        None,
    )

    @needs("looks", "target")
    def check_one_question(self) -> Iterator[Fault]:
        if self.looks and self.target:
            detail = (
                "A larger study could have more looks, or the same looks further apart. Find the fixed size with "
                "`target` alone. Then send `looks` alone, and raise the last until the chance is enough."
            )
            yield Fault(("target",), detail)

    @needs("study", "looks")
    def check_looks(self) -> Iterator[Fault]:
        if self.looks and (fault := _fault_in_looks(self.study, self.looks)):
            yield fault

    @needs("study", "truths")
    def check_truths(self) -> Iterator[Fault]:
        yield from doubled_names("truths", self.truths or ())
        for index, truth in enumerate(self.truths or ()):
            if truth.prior is not None:
                faults = truth.prior.faults_for(self.study.blank_data.parameter)
                yield from (fault.under("truths", index, "prior") for fault in faults)
            elif not isinstance(self.study, TwoProportionsStudy):
                detail = "Only an A/B test has a treatment's rate. Give this truth as a `prior`."
                yield Fault(("truths", index, "treatment_rate"), detail)

    @needs("study", "truths", "test")
    def check_truths_are_logs(self) -> Iterator[Fault]:
        if getattr(self.test, "units", None) != "raw" or not self.study.blank_data.parameter.is_log_ratio:
            return
        for index, truth in enumerate(self.truths or ()):
            if isinstance(truth.prior, PointPrior) and (value := truth.prior.value) >= _SMALLEST_PLAUSIBLE_RATIO:
                detail = (
                    f"Beside a null in ratios, {value:g} could be a ratio or its log, and a truth is always a log. "
                    f"Give the null in logs too, with `units` of `log`; a ratio of {value:g} is {math.log(value):.4g}."
                )
                yield Fault(("truths", index, "prior", "value"), detail, code="ambiguous")


def _fault_in_looks(study: Study, looks: Sequence[float]) -> Fault | None:
    if not study.size_fields:
        return Fault(("looks",), "An estimate has no size to look at. Plan it as a t test, or drop `looks`.")
    name, allowed = study.size_fields[0], study.size_range
    for at, look in enumerate(looks):
        if not allowed.accepts(look):
            return Fault(("looks", at), f"A look is a value of `{name}`, which is {allowed.wanted_for(look)}.")
        if at and look <= looks[at - 1]:
            return Fault(("looks", at), f"Looks must rise: each is the `{name}` so far, not what was added.")
    if looks[-1] != (whole := getattr(study, name)):
        last, end = (f"{each:.15g}" for each in (looks[-1], whole))
        cure = f"end `looks` with {end}" if looks[-1] < whole else f"drop the looks past {end} and end with it"
        detail = f"The study could end at {end} or at {last}. Either {cure}, or set `{name}` to {last}."
        return Fault(("looks", len(looks) - 1), detail)
    if isinstance(first := study.at_look(looks[0]), TTestStudy) and Sizes(first.n1, first.n2).df < 1:
        return Fault(("looks", 0), "A t test needs a degree of freedom. Look later.")
    if isinstance(study, CorrelationStudy) and looks[0] < study.sizes[0]:
        return Fault(("looks", 0), f"With these controls, a correlation needs {study.sizes[0]:,} pairs. Look later.")
    return None


class Stop(Record):
    """The chances of stopping at one look."""

    size: float = wire(Number(), "The study's first size at this look.")
    for_numerator: float = wire(Number(0, 1), "The chance of stopping here, with evidence for the numerator.")
    for_denominator: float = wire(Number(0, 1), "The same, for the denominator.")


class Chances(Record):
    """How the study may turn out under one truth."""

    truth: str = wire(Text(), "The truth.")
    for_numerator: float = wire(Number(0, 1), "The chance of a Bayes factor of at least the threshold.")
    inconclusive: float = wire(Number(0, 1), "The chance of one in between.")
    for_denominator: float = wire(Number(0, 1), "The chance of one of at most 1 / threshold.")
    expected_size: float | None = wire(Number(), "With `looks`, the mean of the first size when the study ends.", None)
    by_look: Sequence[Stop] | None = wire(Many(Nested(Stop)), "With `looks`, where it stops.", None)


class Design(Record):
    """The chances of compelling, inconclusive and misleading evidence."""

    study: Study = wire(Tagged(STUDIES), "The study that was sent or, with a target, the smallest that reaches it.")
    threshold: float = wire(Number(), "The Bayes factor that counts as compelling.")
    outcomes: Sequence[Chances] = wire(Many(Nested(Chances)), "For each truth.")


class DesignAnswer(ComparingAnswer):
    """What a planned study can be expected to show."""

    design: Design = wire(Nested(Design), "The design.")
