"""The shapes of outcomes that are not Gaussian. Each is drawn from its family, on the link's scale."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from benchmarks.calibration.shapes import Json, Shape, model, named

Outcome = Callable[[Generator, Any, str], Json]
"""From a linear predictor and a formula's right side to a request's `data`, with the outcome's columns alone."""


def binary(rng: Generator, eta: Any, right: str, base: float = 0) -> Json:
    return model(f"y ~ {right}", y=rng.binomial(1, expit(base + eta))) | {"family": "binomial"}


def successes(rng: Generator, eta: Any, right: str) -> Json:
    trials = rng.integers(2, 30, len(eta))
    yes = rng.binomial(trials, expit(eta - 1))
    return model(f"cbind(yes, no) ~ {right}", yes=yes, no=trials - yes)


def counts(rng: Generator, eta: Any, right: str, rate: float = 4, phi: float = 0, family: str = "poisson") -> Json:
    """The longest exposures are some twenty times the shortest."""
    years = rng.lognormal(0, 0.7, len(eta)).round(3)
    means = rate * years * np.exp(eta) * (rng.gamma(phi**-2, phi**2, len(eta)) if phi else 1)
    return model(f"y ~ {right} + offset(log(years))", y=rng.poisson(means), years=years) | {"family": family}


def ratings(rng: Generator, eta: Any, right: str) -> Json:
    y = 1 + np.digitize(eta + rng.logistic(size=len(eta)), [-3, -1.8, -0.6, 0.7])
    return model(f"y ~ {right}", y=y) | {"family": "ordinal"}


def survival(rng: Generator, eta: Any, right: str) -> Json:
    """The hazard rises with time, and about a third of the times are censored."""
    death, end = 300 * (rng.exponential(size=len(eta)) / np.exp(eta)) ** (1 / 1.3), rng.uniform(100, 700, len(eta))
    return model(f"Surv(days, died) ~ {right}", days=np.ceil(np.minimum(death, end)), died=1 * (death < end))


def _with(data: Json, **columns: Any) -> Json:
    return data | {"table": data["table"] | model("", **columns)["table"]}


def arms(rng: Generator, outcome: Outcome, rows: int = 60, sd: float = 0) -> Json:
    """Independent rows in two arms. `sd` is that of each row's own effect."""
    return _with(outcome(rng, rng.normal(0, sd, rows), "arm"), arm=named(np.arange(rows) % 2))


def clinics(rng: Generator, outcome: Outcome, sd: float = 1, effect: float = 0, *, is_within: bool = False) -> Json:
    """Twelve clinics of fifteen patients. The arm is the clinic's own, unless it varies within each."""
    clinic = np.repeat(np.arange(12), 15)
    arm = (np.arange(len(clinic)) if is_within else clinic) % 2
    eta = rng.normal(0, sd, 12)[clinic] + effect * (arm - 0.5)
    return _with(outcome(rng, eta, "arm"), arm=named(arm), clinic=clinic)


def trials(rng: Generator, outcome: Outcome, sd: float = 1.2, effect: float = 0, repeats: int = 12) -> Json:
    """Sixteen subjects have trials in two conditions. `sd` is that of the subjects' own effects."""
    subject, cue, _ = np.indices((16, 2, repeats)).reshape(3, -1)
    eta = rng.normal(size=16)[subject] + rng.normal(effect, sd, 16)[subject] * (cue - 0.5)
    return _with(outcome(rng, eta, "cue + (1 | id)"), cue=named(cue), id=subject)


_SPREAD_COUNTS = partial(counts, phi=0.7, family="negative_binomial")
_WITH_SLOPES: dict[str, Outcome] = {
    "Binary": binary,
    "Poisson": counts,
    "Negative binomial": _SPREAD_COUNTS,
    "Ordinal": ratings,
}
_OUTCOMES = _WITH_SLOPES | {"Cox": survival}
_SOUND = {
    "Successes, independent rows": partial(arms, outcome=successes, rows=20),
    "Poisson, independent rows": partial(arms, outcome=counts),
    "Poisson, mostly zeros": partial(arms, outcome=partial(counts, rate=0.3), rows=120),
    "Binary, rare events in clinics that do not differ": partial(clinics, outcome=partial(binary, base=-2.5), sd=0),
    **{f"{name}, clinics that do not differ": partial(clinics, outcome=each, sd=0) for name, each in _OUTCOMES.items()},
    **{f"{name}, one common slope": partial(trials, outcome=each, sd=0) for name, each in _WITH_SLOPES.items()},
}
FAMILY_SHAPES = [
    Shape("Poisson, overdispersed", partial(arms, outcome=partial(counts, phi=0.7))),
    Shape("Poisson, slightly overdispersed", partial(arms, outcome=partial(counts, phi=0.3), rows=20)),
    Shape("Successes, overdispersed", partial(arms, outcome=successes, rows=20, sd=0.8)),
    *(Shape(f"{name}, clinics left out", partial(clinics, outcome=each)) for name, each in _OUTCOMES.items()),
    Shape("Cox, clinics with both arms left out", partial(clinics, outcome=survival, is_within=True)),
    *(Shape(f"{name}, trials with no slope", partial(trials, outcome=each)) for name, each in _WITH_SLOPES.items()),
    *(Shape(name, draw, is_sound=True) for name, draw in _SOUND.items()),
    # On the outcome's own scale, an effect that is common on the link's scale would seem to vary.
    *(
        Shape(f"{name}, a common effect", partial(trials, outcome=each, sd=0, effect=1), is_sound=True, has_effect=True)
        for name, each in _WITH_SLOPES.items()
    ),
]
