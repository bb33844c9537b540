"""Rows or studies that the model takes to be independent, and that are not."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from schemas.analyses.request import Request
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask, quoted
from service.doubts.cures import Advice, with_groups
from service.doubts.doubt import Doubt, Stage
from service.doubts.mixed_model import (
    LEAST_RATIO,
    Absent,
    MixedModel,
    for_fault,
    formula_with,
    model_of,
    table_of,
)
from service.doubts.unused_columns import is_binned, is_nested, is_planned, repeating_columns, repeats
from service.doubts.variance_components import cells_of, codes_of, is_constant_within, p_value
from service.engines.frame import Factor, Frame, Term
from service.frames.cells import likeness
from service.frames.formula_tokens import written
from service.numerics.arrays import Indices

_FORMULA = ("data", "formula")
ALIKE = "Estimates from one paper or lab are alike, and counting each as a study overstates the evidence."
LABELS_RESTART = "The labels restart, and stand for different subjects"
# How often unused columns may be asked about by chance: alone, and where slopes are tested too. Both keep under 5%.
_ALPHA, _ALPHA_BESIDE_SLOPES = 0.04, 0.01
# A cure adds this many groups at most, which bounds the time that writing it takes.
_MOST_STEPS = 6
# With few subjects, even a real likeness across levels is not significant. For two levels, this F is an r of 0.43.
_MOST_RATIO_OF_STRANGERS = 2.5
# A slope is left out far more often than labels restart. So any hint of likeness leaves the question to
# `random_slopes`, whose message then names both readings.
_ALPHA_OF_LIKENESS = 0.25


class _Finding(NamedTuple):
    arises: Any
    """For each outcome."""
    seen: str
    mended: MixedModel
    otherwise: str = ""
    """Words that lead to the formula with random slopes, where that is another reading of the data."""


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if isinstance(data, MetaAnalysisData):
        yield from _repeated_labels(data)
    elif table := table_of(data):
        if not (columns := dict(repeating_columns(table, data, request))) and not table.formula.random:
            return
        model = model_of(table, request)
        is_asked = np.zeros(model.outcomes.shape[1], dtype=bool)
        for finding in _findings(model, columns):
            if (arises := finding.arises & ~is_asked).any():
                is_asked |= arises
                mended = finding.mended.only(arises)
                effect, (advice, cures) = _cure_of_pairs(data, mended) or _cure(data, mended, columns)
                if finding.otherwise:
                    formula = formula_with(data, model.only(arises).with_slopes().random)
                    advice += f"{finding.otherwise}`{formula}`."
                    cures = [each._replace(label=LABELS_RESTART) for each in cures]
                    cures.append(Cure("A label is one subject throughout", {"formula": formula}))
                yield ask(_FORMULA, f"{finding.seen} {effect}", advice, *cures, where=for_fault(table, arises))


def _findings(model: MixedModel, columns: Mapping[str, Indices]) -> Iterator[_Finding]:
    yield from _restarts(model, _ALPHA_OF_LIKENESS)
    yield from _unused_groups(model, columns)


def _cure_of_pairs(data: Summary, model: MixedModel) -> tuple[str, Advice] | None:
    """Where two groups are really pairs, the same kind of test takes them."""
    if data.tag not in ("t_test", "mann_whitney") or not data.origin or not model.fixed:
        return None
    cells = cells_of(model.frame, model.frame.factors)
    if cells.max() + 1 < model.frame.rows:
        return None
    formula = f"{str(data.origin.linear_formula).strip()} | {written(model.groups[0][0])}"
    how = " as a `signed_rank`" if data.tag == "mann_whitney" else ", without any `variances`"
    tag = "signed_rank" if data.tag == "mann_whitney" else data.tag
    changes = {"type": tag, "formula": formula, "variances": None}
    cure = Cure(f"Pair the rows by {quoted(model.groups[0][0])}", changes)
    effect = "These are pairs, and taking them for two groups would misstate the evidence."
    return effect, Advice(f"Use `{formula}`{how}.", [cure])


def _cure(data: Summary, model: MixedModel, columns: Mapping[str, Indices]) -> tuple[str, Advice]:
    """What more was seen, and a cure that mends all that the new formula would be asked about."""
    if model.residual.df > 0 and model.residual.is_zero.all():
        return "The outcome does not vary within them, so keep one row for each.", Advice("")
    further, model = [], model.refitted()
    for _ in range(_MOST_STEPS):
        finding = next((each for each in _findings(model, columns) if each.arises.any()), None)
        if finding is None or finding.mended.residual.is_zero.all():
            break
        model = finding.mended.refitted()
        further.append(finding.seen)
    return " ".join([*further, "That would misstate the evidence."]), with_groups(data, model)


def formula_if_labels_restart(data: Summary, model: MixedModel) -> str | None:
    """Where the data that suggest a slope do not rule out that reading."""
    finding = next((each for each in _restarts(model, _ALPHA) if each.arises.any()), None)
    return formula_with(data, finding.mended.random) if finding else None


def _restarts(model: MixedModel, level: float) -> Iterator[_Finding]:
    """A subject's rows are alike within each level of a factor, but no more alike across levels than strangers'."""
    for slope in model.slopes:
        (name, *others), group = slope.term
        if others or name not in model.frame.factors or not (arises := model.suggests(slope)).any():
            continue
        without = replace(model, random=tuple(term for term in model.random if term.group != group))
        between = without.residual.less(without.adding(Term((), group)).residual)
        if between.df < 1:
            continue
        nested = (
            Term(tuple(each for each in term.variables if each != name), (name, *group))
            if term.group == group
            else term
            for term in model.random
        )
        subject, factor = quoted(":".join(group)), quoted(name)
        seen = (
            f"The labels in {subject} seem to restart in each level of {factor}: the outcomes under one label are "
            "alike within a level, but not across levels. Different subjects would then be taken for one."
        )
        mended = replace(model, random=tuple(dict.fromkeys(nested)))
        otherwise = f" If a label does mean the same subject in every level of {factor}, use "
        is_weak = between.sums / between.df < _MOST_RATIO_OF_STRANGERS * slope.squares.sums / slope.squares.df
        yield _Finding(arises & is_weak & (p_value(between, slope.squares) > level), seen, mended, otherwise)


def _unused_groups(model: MixedModel, columns: Mapping[str, Indices]) -> Iterator[_Finding]:
    if not columns:
        return
    views = [_View(model, cells_of(model.frame, group)) for group in model.groups]
    views = [*sorted(views, key=lambda view: view.units.max()), _View(model, np.arange(model.frame.rows))]
    judges, partitions = {}, set()
    for name, codes in columns.items():
        if name in model.frame.factors:
            continue
        # Classes of pupils are judged on the pupils' means, where pupils already have a random term.
        view = next(view for view in views if is_constant_within(codes, view.units))
        if view.shows_groups(codes) and (partition := _first_rows(codes)[codes].tobytes()) not in partitions:
            partitions.add(partition)
            judges[name] = view
    level = (_ALPHA_BESIDE_SLOPES if model.slopes else _ALPHA) / max(len(judges), 1)
    tests = {name: view.clustering(name, columns[name], level) for name, view in judges.items()}
    for name, (_, arises) in sorted(tests.items(), key=lambda test: test[1][0]):
        seen = (
            f"The formula leaves out {quoted(name)}, but rows come in {columns[name].max() + 1:,} sets that share a "
            "value of it, and the outcome is alike within a set."
        )
        yield _Finding(arises, seen, _with_group(model, name, columns[name]))


class _View:
    """A model with one row for each of some units: the levels of a group, or the rows themselves."""

    def __init__(self, model: MixedModel, units: Indices) -> None:
        self._has_terms = bool(model.fixed)
        self.units, self._firsts = units, _first_rows(units)
        self._model = model if len(self._firsts) == len(units) else self._of_means(model)
        frame = self._model.frame
        self._predictors = [codes_of(self._model.values(name)) for name in self._model.tested_variables]
        fixed = {name for term in self._model.fixed for name in term.variables}
        self._cells = cells_of(frame, (name for name in frame.factors if name in fixed))

    def _of_means(self, model: MixedModel) -> MixedModel:
        firsts, factors, covariates = self._firsts, model.frame.factors, model.frame.covariates
        kept = {name for name in (*factors, *covariates) if is_constant_within(model.values(name), self.units)}
        frame = Frame(
            len(firsts),
            {name: each._replace(codes=each.codes[firsts]) for name, each in factors.items() if name in kept},
            {name: values[firsts] for name, values in covariates.items() if name in kept},
        )
        fixed, tested, random = (
            tuple(term for term in terms if kept.issuperset(term.variables + term.group))
            for terms in (model.fixed, model.tested, model.random)
        )
        random = tuple(term for term in random if cells_of(frame, term.group).max() + 1 < frame.rows)
        sums = np.zeros((frame.rows, model.outcomes.shape[1]))
        np.add.at(sums, self.units, model.outcomes * (1 if model.weights is None else model.weights[:, None]))
        return MixedModel(frame, fixed, tested, random, sums / np.bincount(self.units, model.weights)[:, None])

    def shows_groups(self, codes: Indices) -> bool:
        codes = codes[self._firsts]
        # A column that only names the cells of the design would show an interaction, and not a group.
        if not self._has_terms:  # one sample
            return repeats(codes) and is_planned(codes, ())
        if not self._predictors or not repeats(codes) or is_constant_within(codes, self._cells):
            return False
        if any(is_nested(codes, each) for each in self._predictors):
            return True
        covariates = self._model.frame.covariates.values()
        return is_planned(codes, self._predictors) and not any(is_binned(codes, each) for each in covariates)

    def clustering(self, name: str, codes: Indices, level: float) -> tuple[float, Any]:
        """The smallest p value, and for each outcome whether it clusters.

        It may do so on the column, or on the column's levels within each cell, in case its labels restart there.
        """
        codes = codes[self._firsts]
        within_cells = codes_of(codes * (self._cells.max() + 1) + self._cells)
        readings = [codes, within_cells] if codes.max() < within_cells.max() and repeats(within_cells) else [codes]
        least, shown = 1.0, []
        for cells in readings:
            error = _with_group(self._model, name, cells).residual
            squares = self._model.residual.less(error)
            absent = Absent(Term((), (name,)), squares, p_value(squares, error, LEAST_RATIO) * len(readings))
            least = min(least, float(absent.p.min()))
            shown.append(self._model.shows_variance(absent, cells, level))
        return least, np.any(shown, axis=0)


def _first_rows(codes: Indices) -> Indices:
    firsts = np.full(codes.max() + 1, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts


def _with_group(model: MixedModel, name: str, codes: Indices) -> MixedModel:
    factors = {**model.frame.factors, name: Factor(codes, [""] * (codes.max() + 1))}
    return replace(model, frame=replace(model.frame, factors=factors)).adding(Term((), (name,)))


def _repeated_labels(data: MetaAnalysisData) -> Iterator[Fault]:
    labels = [likeness(study.label or "") for study in data.used]
    counts = Counter(filter(None, labels))
    if not data.has_clusters and (repeated := next((label for label, count in counts.items() if count > 1), None)):
        row = data.used_rows[labels.index(repeated, labels.index(repeated) + 1)]
        seen = f"{counts[repeated]:,} estimates have the label {quoted(data.studies[row].label or '')}."
        advice = cluster_advice(data, "Give each study its paper or lab as `cluster` (in a file, `cluster=COLUMN`)")
        names = {at: {"cluster": data.studies[at].label or f"Row {at + 1}"} for at in data.used_rows}
        spellings = {likeness(each["cluster"]): each for each in names.values()}
        changes = {"studies": {at: spellings[likeness(each["cluster"])] for at, each in names.items()}}
        cure = Cure(cluster_label(data, "a label"), changes | {"publication_bias": None}, up=3)
        yield ask(("data", "studies", row, "label"), f"{seen} {ALIKE}", advice, cure)


def cluster_label(data: MetaAnalysisData, shared: str) -> str:
    return f"Cluster the estimates that share {shared}" + (", with no model of bias" if data.publication_bias else "")


def cluster_advice(data: MetaAnalysisData, how: str) -> str:
    """`how` says how to give the clusters, as the start of a sentence."""
    if data.publication_bias:
        how += ", and drop `publication_bias`, which needs independent estimates"
    return (
        f"{how}. Where they come from the same participants, give one estimate instead: the mean of the estimates, "
        "with the mean of their standard errors."
    )


DOUBT = Doubt(
    "independence",
    Stage.MODEL,
    _find,
    arises=(
        "A column that the formula leaves out shows that rows are nested or paired, and the outcome clusters on it. "
        "Or subjects' numbers restart in each group. Or a meta-analysis repeats a label, or its file a paper or a lab."
    ),
    effect="Nested rows count as fresh evidence, which overstates it. Ignoring pairs usually understates it.",
    cure="Use the formula that the message writes out. In a meta-analysis, give each study its `cluster`.",
    example={
        "data": {
            "type": "linear_model",
            "formula": "size ~ diet",
            "table": {
                "size": [mean + step for mean in (10, 14, 12, 13, 17, 15) for step in (-0.5, 0, 0.25, 0.5)],
                "diet": ["plain"] * 12 + ["rich"] * 12,
                "mouse": [mouse for mouse in range(1, 7) for _ in range(4)],
            },
        }
    },
)
