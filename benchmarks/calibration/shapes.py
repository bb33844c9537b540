"""Data as researchers send them: sound, or with a common mistake. All but a few sound shapes have no effect."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

Json = dict[str, Any]


class Shape(NamedTuple):
    name: str
    draw: Callable[[Generator], Json]
    """A request's `data`."""
    is_sound: bool = False
    """Whether the model asked for is right, or near enough that it should seldom be questioned."""
    mistake: str | None = None
    """The doubt's code, if the data hold a total or a code."""
    has_effect: bool = False


def model(formula: str, **columns: Any) -> Json:
    table = {name: np.asarray(values).tolist() for name, values in columns.items()}
    return {"type": "linear_model", "formula": formula, "table": table}


def named(codes: Any) -> Any:
    return np.array(list("abcdef"))[codes]


def animals(rng: Generator, sd: float = 1, each: int = 6, formula: str = "y ~ diet", *, restart: bool = False) -> Json:
    """Ten rows from each animal, and `each` animals on each of two diets."""
    animal = np.repeat(np.arange(2 * each), 10)
    y = rng.normal(0, sd, 2 * each)[animal] + rng.normal(size=len(animal))
    return model(formula, y=y, diet=named(animal // each), animal=1 + (animal % each if restart else animal))


def classes(rng: Generator) -> Json:
    """Three scores from each of five pupils in each of twelve classes."""
    pupil = np.repeat(np.arange(60), 3)
    y = rng.normal(size=12)[pupil // 5] + rng.normal(size=60)[pupil] + rng.normal(size=180)
    return model("y ~ method + (1 | pupil)", y=y, method=named(pupil // 30), pupil=pupil, room=pupil // 5)


def trials(rng: Generator, sd: float = 0.7, subjects: int = 20, repeats: int = 15, kept: float = 1) -> Json:
    """Each subject has trials in two conditions. `sd` is that of the subjects' own effects."""
    subject, cue, _ = np.indices((subjects, 2, repeats)).reshape(3, -1)[:, rng.random(subjects * 2 * repeats) < kept]
    y = rng.normal(size=subjects)[subject] + rng.normal(0, sd, subjects)[subject] * (cue - 0.5)
    return model("y ~ cue + (1 | id)", y=y + rng.normal(size=len(y)), cue=named(cue), id=subject)


def pairs(rng: Generator, formula: str = "y ~ time", times: int = 2, dropout: float = 0) -> Json:
    """One row for each subject at each time, until they drop out."""
    stays = np.cumprod(rng.random((24, times)) >= dropout * (np.arange(times) > 0), axis=1)
    subject, time = np.nonzero(stays)
    y = rng.normal(0, 1.5, 24)[subject] + rng.normal(size=len(time))
    return model(formula, y=y, time=named(time), id=subject)


def diary(rng: Generator) -> Json:
    """Two unrelated measures on eight days, each of which differs between people."""
    person = np.repeat(np.arange(15), 8)
    x, y = rng.normal(size=(2, 15))[:, person] + rng.normal(0, 0.7, (2, 120))
    return model("y ~ x", y=y, x=x, person=person)


def items(rng: Generator, sd: float = 0.6) -> Json:
    """Every subject sees every word, and each word is of one kind."""
    subject, word = np.indices((16, 12)).reshape(2, -1)
    y = rng.normal(size=16)[subject] + rng.normal(0, sd, 12)[word] + rng.normal(size=len(word))
    return model("y ~ kind + (1 | id)", y=y, kind=named(word % 2), id=subject, word=word)


def survey(rng: Generator) -> Json:
    """Independent people, with further columns on which the outcome does depend."""
    age, sex, rating = rng.integers(18, 40, 90), rng.integers(2, size=90), rng.integers(1, 8, 90)
    y = age / 10 + sex + rating / 3 + rng.normal(size=90)
    return model("y ~ arm", y=y, arm=named(np.arange(90) % 3), id=np.arange(90), age=age, sex=sex, rating=rating)


def groups(rng: Generator, sizes: tuple[int, ...], sds: Any = 1, values: Callable[[Any], Any] = np.asarray) -> Json:
    group = np.repeat(np.arange(len(sizes)), sizes)
    y = values(rng.normal(size=len(group)) * np.broadcast_to(sds, len(sizes))[group])
    return model("y ~ group", y=y, group=named(group))


def _ratings(values: Any) -> Any:
    return np.clip(np.round(3.8 + 1.1 * values), 1, 5)


def _ceiling_ratings(values: Any) -> Any:
    """Half of them are at the top of the scale."""
    return _ratings(values + 0.65)


def with_effect(rng: Generator, draw: Callable[[Generator], Json], factor: str, size: float) -> Json:
    """The first level of the factor is raised by `size` residual standard deviations."""
    data = draw(rng)
    table = data["table"]
    table["y"] = [y + size * (level == "a") for y, level in zip(table["y"], table[factor], strict=True)]
    return data


def correlation(rng: Generator, coded: int = 0) -> Json:
    """The first `coded` people answered neither question."""
    x, y = rng.normal(50, 10, (2, 60)).round(1)
    x[:coded] = y[:coded] = 999
    return {"type": "correlation", "x": x.tolist(), "y": y.tolist()}


def with_total(rng: Generator) -> Json:
    x, y = (np.append(each, each.sum()) for each in rng.integers(20, 80, (2, 25)))
    return model("y ~ x", y=y, x=x)


def two_samples(rng: Generator, values: Callable[[Any], Any] = np.asarray, sizes: tuple[int, int] = (30, 30)) -> Json:
    x, y = (values(rng.normal(size=size)).tolist() for size in sizes)
    return {"type": "t_test", "x": x, "y": y}


def codes_as_sample(rng: Generator) -> Json:
    """A column of scores and a column of groups, sent as two samples."""
    return {"type": "t_test", "x": rng.normal(5, 1, 40).tolist(), "y": [1] * 20 + [2] * 20}


def papers(rng: Generator, each: int = 5) -> Json:
    """Ten papers. The estimates of one share its true effect, and most of its participants."""
    se = np.repeat(rng.uniform(0.1, 0.3, 10), each)
    paper = np.repeat(np.arange(10), each)
    errors = np.sqrt(0.6) * rng.normal(size=10)[paper] + np.sqrt(0.4) * rng.normal(size=len(se))
    estimates = rng.normal(0, 0.2, 10)[paper] + se * errors
    rows = zip(paper.tolist(), estimates.tolist(), se.tolist(), strict=True)
    studies = [{"label": f"Paper {at + 1}", "estimate": estimate, "se": error} for at, estimate, error in rows]
    return {"type": "meta_analysis", "measure": "smd", "studies": studies}


_BY_ANIMAL = "y ~ diet + (1 | animal)"
SHAPES = [
    Shape("999 for missing, in a correlation", partial(correlation, coded=2), mistake="missing_code"),
    Shape("A row of totals", with_total, mistake="total_row"),
    Shape("Group codes as a sample", codes_as_sample, mistake="group_codes"),
    Shape("Five estimates from each paper", papers),
    Shape("A small noisy group beside two large ones", partial(groups, sizes=(8, 40, 40), sds=(4, 1, 1))),
    Shape("A noisy group of four beside two large ones", partial(groups, sizes=(4, 40, 40), sds=(4, 1, 1))),
    Shape("A noisy group of three beside two large ones", partial(groups, sizes=(3, 40, 40), sds=(4, 1, 1))),
    Shape("A noisy group of eight beside one large one", partial(groups, sizes=(8, 60), sds=(2, 1))),
    Shape("A noisy group of three beside one large one", partial(groups, sizes=(3, 60), sds=(4, 1))),
    Shape("Animals left out", animals),
    Shape("Animals left out, weakly clustered", partial(animals, sd=0.35)),
    Shape("Animals left out, three in a group", partial(animals, each=3)),
    Shape("Animals left out, numbered within groups", partial(animals, restart=True)),
    Shape("Numbers that restart in each group", partial(animals, formula=_BY_ANIMAL, restart=True)),
    Shape("Classes left out, above pupils", classes),
    Shape("People left out, with a covariate", diary),
    Shape("Paired rows as independent", pairs),
    Shape("Crossed items left out", items),
    Shape("Trials with no slope", trials),
    Shape("Trials with no slope, which varies little", partial(trials, sd=0.3)),
    Shape("Trials with no slope, six subjects", partial(trials, subjects=6, kept=0.8)),
    *(
        Shape(name, draw, is_sound=True)
        for name, draw in {
            "A correlation": correlation,
            "Two samples of ratings": partial(two_samples, values=_ratings),
            "Two skewed samples": partial(two_samples, values=np.exp),
            "Samples of 8 and 60": partial(two_samples, sizes=(8, 60)),
            "Ceiling ratings, 8 and 60": partial(two_samples, values=_ceiling_ratings, sizes=(8, 60)),
            "Skewed samples, 8 and 60": partial(two_samples, values=np.exp, sizes=(8, 60)),
            "One estimate from each paper": partial(papers, each=1),
            "Three unequal groups": partial(groups, sizes=(8, 40, 40)),
            "A group of three beside two large ones": partial(groups, sizes=(3, 40, 40)),
            "Three groups of ratings": partial(groups, sizes=(20, 30, 40), values=_ratings),
            "Three skewed groups": partial(groups, sizes=(30, 30, 30), values=np.exp),
            "A survey with unused columns": survey,
            "Animals that do not differ": partial(animals, sd=0),
            "Animals with their random term": partial(animals, formula=_BY_ANIMAL),
            "Items that do not differ": partial(items, sd=0),
            "Trials with one common slope": partial(trials, sd=0, kept=0.9),
            "Four visits, with dropouts": partial(pairs, formula="y ~ time + (1 | id)", times=4, dropout=0.15),
        }.items()
    ),
    # Each effect has about the size at which a question is most likely: a t of 3 to 5.
    *(
        Shape(name, partial(with_effect, draw=draw, factor=factor, size=size), is_sound=True, has_effect=True)
        for name, draw, factor, size in [
            ("An effect, six animals in a group", partial(animals, sd=0), "diet", 0.55),
            ("An effect, three animals in a group", partial(animals, sd=0, each=3), "diet", 0.9),
            ("An effect, trials of six subjects", partial(trials, sd=0, subjects=6, kept=0.8), "cue", 0.55),
            ("An effect, groups of 8 and 60", partial(groups, sizes=(8, 60)), "group", 1.4),
            ("An effect, three groups of three", partial(groups, sizes=(3, 3, 3)), "group", 3.5),
            ("An effect in a group of three beside two large ones", partial(groups, sizes=(3, 40, 40)), "group", 2.6),
        ]
    ),
]
