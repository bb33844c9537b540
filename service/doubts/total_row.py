"""A row that is the sum, mean or sd of the others."""

from collections.abc import Iterator, Sequence

import numpy as np

from schemas.analyses.request import Request
from schemas.data.arithmetic import rounding_unit
from schemas.data.counts.contingency import ContingencyData
from schemas.data.counts.multinomial import MultinomialData
from schemas.data.counts.proportions import ProportionsData
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.meta.study import COUNTS, StudyEstimate, name_of
from schemas.data.ranks.rank_tests import MannWhitneyData
from schemas.data.summary import Summary
from schemas.wire.cures import in_each, without
from schemas.wire.faults import Cure, Fault, Path, ask, quoted
from schemas.wire.fields import short
from service.doubts.doubt import Doubt, Stage
from service.doubts.samples import observations_of, response_columns, samples_of, without_last_gaps
from service.doubts.summaries import margin_row, pooled_rows, total_rows
from service.frames.observed import Observations
from service.numerics.arrays import Floats

__all__ = ["DOUBT", "total_rows"]

_AS_OBSERVATION = "Counted as one more observation, it would distort the result."
_COUNTED_TWICE = "so every observation would be counted twice."


def _fault(path: Path, question: str, cure: Cure) -> Fault:
    return ask(("data", *path), question, "Remove it.", cure)


def _label(rows: Sequence[int]) -> str:
    """A cure leaves out all the summaries at once, since the rest might not look like any once one has gone."""
    return "Leave this row out" if len(rows) == 1 else f"Leave the {len(rows)} summary rows out"


def _find(data: Summary, _: Request) -> Iterator[Fault]:
    if samples := samples_of(data):
        yield from _in_samples(samples)
    elif data.origin and data.additive_fields:
        # Where each row is one observation, a count that equals the sum of the others is chance.
        if data.origin.is_of_counts:
            yield from (fault._replace(path=("data", "table"), cures=()) for fault in _in_counts(data))
    elif table := observations_of(data):
        yield from _in_observations(table)
    elif isinstance(data, MetaAnalysisData):
        yield from _in_studies(data)
    else:
        yield from _in_counts(data)


def _in_samples(samples: dict[str, Floats]) -> Iterator[Fault]:
    """Lists of one length are columns of one sheet. Others each have their summaries at their own end."""
    trimmed = {name: without_last_gaps(values) for name, values in samples.items()}
    is_sheet = len({len(values) for values in trimmed.values()}) == 1
    for names in ["".join(trimmed)] if is_sheet else trimmed:
        values = np.column_stack([trimmed[name] for name in names])
        rows = np.flatnonzero(total_rows(values)).tolist()
        cure = Cure(_label(rows), dict.fromkeys(names, without(rows)), up=2)
        for row in rows:
            cells = {name: cell for name, cell in zip(names, values[row], strict=True) if not np.isnan(cell)}
            shown = " and ".join(f"{short(cell)} in {name}" for name, cell in cells.items())
            detail = f"Item {row + 1}, with {shown}, looks like a summary of the others, such as their sum or mean."
            yield _fault((next(iter(cells)), row), f"{detail} {_AS_OBSERVATION}", cure)


def _in_observations(table: Observations) -> Iterator[Fault]:
    formula, frame, outcome, source, rows = table[:5]
    seen = f"This row looks like a summary of the others, such as their sum or mean. {_AS_OBSERVATION}"
    if formula.outcome is None and table.family is None:
        values = np.column_stack([outcome, *table.raw_covariates.values()])
        found = rows[total_rows(values)].tolist()
        for row in found:
            yield _fault(("table",), f"Data row {row + 1}: {seen}", Cure(_label(found), rows=found))
        return
    if any(map(source.has_stated_levels, (*formula.left, *frame.covariates))):  # ordered ratings have no sum
        return
    names = formula.columns_of(*formula.left) if table.family is None else tuple(response_columns(table))
    if formula.columns_of(*formula.left)[0] not in names:  # nor have words
        return
    # A spreadsheet's summaries cover its incomplete rows too, and lie under each column of a wide table.
    read = source.outcome(names[0])
    columns = list(getattr(read, "columns", [read]))
    others = [source.predictor(name)[0] for name in (*names[1:], *formula.columns_of(*frame.covariates))]
    columns += [each for each in others if each.block is columns[0].block]
    values = np.column_stack([each.amounts("A column") for each in columns])
    is_summary = total_rows(values)
    is_counted = formula.response and formula.response.function == "cbind"
    if is_counted and (total := _total_arm(np.nan_to_num(values[:, : len(names)]))) is not None:
        is_summary[total] = True
    used = rows % len(is_summary)
    found = np.unique(used[is_summary[used]]).tolist()
    for row in found:
        fault = _fault(columns[0].path_to(row)[1:], seen, Cure(_label(found), rows=found))
        yield fault.after(columns[0].place(row))


def _in_studies(data: MetaAnalysisData) -> Iterator[Fault]:
    names = sorted({name for form in {study.form for study in data.used} for name in form.needs})
    stated = np.array([[getattr(study, name) for name in names] for study in data.used], dtype=float)
    # A pooled correlation or d has its own weights, but its size is still the sum of the studies' sizes.
    sizes = np.nansum(stated[:, [name in ("n", "n1", "n2") for name in names]], axis=1)
    has_all_subjects = (len(sizes) > 3) & (sizes > 0) & (2 * sizes == sizes.sum())
    is_pooled = pooled_rows(data.estimates, data.standard_errors, np.array([_rounding(each) for each in data.used]))
    found = {data.used_rows[at] for at in np.flatnonzero(is_pooled | total_rows(stated) | has_all_subjects)}
    rows = sorted(found.union(_summed_tables(data)))
    for row in rows:
        detail = "looks like a summary of other studies, which would then be counted twice."
        yield _fault(("studies", row), f"{name_of(data.studies[row], row)} {detail}", Cure(_label(rows), rows=rows))


def _rounding(study: StudyEstimate) -> float:
    """The last decimal place of an interval, on the scale of the estimate."""
    if study.ci_lower is None:
        return 0.0
    return float(rounding_unit(study.ratio or study.estimate, study.ci_lower, study.ci_upper)) / (study.ratio or 1)


def _summed_tables(data: MetaAnalysisData) -> Iterator[int]:
    """The studies whose four counts are the sums of all the others', or of a subgroup's just above."""
    rows = [row for row, study in enumerate(data.studies) if study.form.name == "counts"]
    if len(rows) < 3:
        return
    counts = np.array([[getattr(data.studies[row], name) for name in COUNTS] for row in rows], dtype=float)
    if (total := margin_row(counts)) is not None:
        yield rows[total]
        return
    sums = np.cumsum([np.zeros(len(COUNTS)), *counts], axis=0)
    starts = {tuple(each): at for at, each in enumerate(sums.tolist())}
    for at, row in enumerate(rows):
        start = starts.get(tuple(sums[at] - counts[at]), at)
        if at - start >= 2 and margin_row(counts[start : at + 1]) is not None:
            yield row


def _in_counts(data: Summary) -> Iterator[Fault]:
    if isinstance(data, ContingencyData):
        counts = np.array(data.table)
        if (row := margin_row(counts)) is not None:
            yield _summed_item(("table",), row, f"Row {row + 1} is the sum of the other rows")
        if (column := margin_row(counts.T)) is not None:
            yield _summed_column("table", column)
    elif isinstance(data, MannWhitneyData):
        if (column := margin_row(np.array(data.counts).T)) is not None:
            yield _summed_column("counts", column)
    elif isinstance(data, MultinomialData):
        if (row := margin_row(np.array(data.counts)[:, None])) is not None:
            name = quoted(data.labels[row]) if data.labels else f"The count {data.counts[row]:,}"
            yield _summed_item(("counts", "labels", "expected"), row, f"{name} is the sum of the others")
    elif isinstance(data, ProportionsData) and (row := _total_arm(np.array(data.counts_in("arms")))) is not None:
        name = quoted(data.arms[row].name)
        yield _summed_item(("arms",), row, f"{name} is the sum of the other arms")


def _summed_item(fields: Sequence[str], row: int, seen: str) -> Fault:
    """`fields` are the lists that have an item for it."""
    cure = Cure("Leave the total out", dict.fromkeys(fields, without([row])), up=2)
    return _fault((fields[0], row), f"{seen}, {_COUNTED_TWICE}", cure)


def _summed_column(field: str, column: int) -> Fault:
    cure = Cure("Leave this column out", {field: in_each(without([column]))})
    return _fault((field,), f"Column {column + 1} is the sum of the other columns, {_COUNTED_TWICE}", cure)


def _total_arm(counts: Floats) -> int | None:
    """A control arm may have half of all trials by design, so before the last arm only the successes tell."""
    row = margin_row(counts)
    return row if row == len(counts) - 1 or margin_row(counts[:, :1]) == row else None


DOUBT = Doubt(
    "total_row",
    Stage.ROWS,
    _find,
    arises="A row or column is the sum, mean or standard deviation of the others, or a study is the others' pooled "
    "estimate. Its label plays no part. A match that could well be chance, as in a few small counts, raises no doubt.",
    effect="The summary would count as one more observation. A total is then an outlier, or counts everything twice.",
    cure="Remove it.",
    example={"data": {"type": "t_test", "x": [6.6, 5.6, 6.3, 5.5, 5.8, 5.9, 6.1, 41.8], "mu": 5}},
)
