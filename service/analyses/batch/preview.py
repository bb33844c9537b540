"""A preview of a batch: the number of rows with each verdict, and the first bad and good rows."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from schemas.analyses.batch import ColumnUse, TableOptions
from schemas.analyses.evidence import STRENGTHS
from schemas.analyses.matrix import MatrixRequest
from schemas.analyses.previews import MAX_LISTED, BatchPreview, PreviewRow, VerdictCount
from schemas.hypotheses import Pair
from schemas.wire.codec import parse_json
from schemas.wire.cures import cures_for
from schemas.wire.formats import Format
from schemas.wire.loading import load
from schemas.wire.problem import FieldProblem
from service.analyses.batch.answer import Totals
from service.analyses.batch.bodies import LIMITS, OBSERVATION_LIMITS, refuse_too_many, refuse_too_slow
from service.analyses.batch.many_outcomes import TermTable
from service.analyses.batch.matrix import compared_pair
from service.analyses.batch.opening import opened
from service.analyses.batch.plan import Plan
from service.analyses.batch.results import Results
from service.reporting.batches import batch_summary, text_summary
from service.reporting.numbers import ratio_text
from service.tables.columns import Indices, as_text, column_from
from service.tables.names import distinct
from service.tables.reading import read_within
from service.tables.table import Block

Verdicts = Counter[tuple[str | None, str | None]]


def preview(body: bytes, is_gzipped: bool, table_format: Format, options: TableOptions) -> BatchPreview:
    table = opened(io.BytesIO(body), table_format, is_gzipped, options, LIMITS)
    plan, blocks = Plan.of(options, table.first), list(table.blocks())
    refuse_too_slow(plan, blocks)
    parts = ((block, plan.results(rows)) for block, rows in plan.reviewed((each, plan.read(each)) for each in blocks))
    names = distinct([name.strip() for name in table.names])
    columns = plan.column_use([names[at] for at in plan.copied])
    brief = _in_brief(parts, plan.common_question().first_comparison.names, names, columns)
    return brief.replace(summary=text_summary(brief.rows - brief.failed, brief.failed)) if options.find else brief


def matrix_preview(body: bytes, is_gzipped: bool) -> BatchPreview:
    """A row's cells are its pair of columns, its group, its size and its coefficient."""
    body = read_within(io.BytesIO(body), LIMITS, is_gzipped=is_gzipped)
    refuse_too_many(body)
    document = parse_json(body)
    with cures_for(document):
        request = load(MatrixRequest, document)
        table = TermTable.of(request, OBSERVATION_LIMITS)
    names = table.block.names[: -len(table.results.columns)]
    block = Block(names, table.block.cells[:, : len(names)], np.arange(len(table.block)) + 1)
    columns = ColumnUse(used=names, passed_through=[], fields={})
    return _in_brief([(block, table.results)], compared_pair(request), names, columns)


def _in_brief(
    parts: Iterable[tuple[Block, Results]], pair: Pair, names: Sequence[str], columns: ColumnUse
) -> BatchPreview:
    verdicts, totals = Verdicts(), Totals()
    bad: list[PreviewRow] = []
    good: list[PreviewRow] = []
    for block, results in parts:
        is_bad = results.problem.codes >= 0
        totals = totals.plus(results)
        bad += _rows(block, results, np.flatnonzero(is_bad)[: MAX_LISTED - len(bad)])
        good += _rows(block, results, np.flatnonzero(~is_bad)[: MAX_LISTED - len(good)])
        sides, strengths = (column_from(each).filter(~is_bad).to_list() for each in (results.favors, results.strength))
        verdicts.update(zip(sides, strengths, strict=True))
    counts = _in_order(verdicts, pair)
    return BatchPreview(
        summary=batch_summary(counts, totals.failed),
        comparison=pair,
        names=names,
        columns=columns,
        rows=verdicts.total() + totals.failed,
        failed=totals.failed,
        verdicts=counts,
        bad_rows=bad,
        good_rows=good,
        confirmed=sorted(totals.confirmed) or None,
    )


def _in_order(verdicts: Verdicts, pair: Pair) -> list[VerdictCount]:
    """From the strongest evidence for the numerator to the strongest for the denominator."""

    def rank(each: VerdictCount) -> int:
        side = 0 if each.favors is None else 1 if each.favors == pair.denominator else -1
        return side * (1 + STRENGTHS.index(each.strength)) if each.strength else 0

    counts = (VerdictCount(favors=side, strength=strength, rows=rows) for (side, strength), rows in verdicts.items())
    return sorted(counts, key=rank)


def _rows(block: Block, results: Results, rows: Indices) -> list[PreviewRow]:
    if not len(rows):
        return []
    shown = ("favors", "strength", "read_as", "problem", "problem_code")
    texts = {name: column_from(getattr(results, name))[rows] for name in shown}
    cells = [as_text(column[rows]).to_list() for column in block.cells]
    return [
        PreviewRow(
            line=int(block.lines[rows[at]]),
            cells=[column[at] for column in cells],
            log_bayes_factor=log if math.isfinite(log) else None,
            # No thousands separator: beside a file's decimal commas, 1,590 would read as 1.59.
            bayes_factor_text=None if math.isnan(log) else ratio_text(log).replace(",", ""),
            errors=[FieldProblem.of(each) for each in results.questions.get(int(rows[at]), ())] or None,
            **{name: column[at] for name, column in texts.items()},
        )
        for at, log in enumerate(results.log_bayes_factor[rows].tolist())
    ]
