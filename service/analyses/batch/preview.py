"""A batch in brief: how many rows say what, its bad rows with their lines, and its first results."""

import io
import math
from collections import Counter

import numpy as np

from schemas.analyses.batch import TableOptions
from schemas.analyses.evidence import STRENGTHS
from schemas.analyses.previews import MAX_LISTED, BatchPreview, PreviewRow, VerdictCount
from schemas.hypotheses import Pair
from schemas.wire.formats import Format
from service.analyses.batch.answer import reading_of
from service.analyses.batch.bodies import LIMITS, refuse_too_slow
from service.analyses.batch.plan import Plan, Results
from service.reporting.batches import batch_summary
from service.reporting.numbers import ratio_text
from service.tables.columns import Indices, Levels, as_text, column_from
from service.tables.names import distinct
from service.tables.reading import open_table
from service.tables.table import Block

Verdicts = Counter[tuple[str | None, str | None]]


def preview(body: bytes, is_gzipped: bool, table_format: Format, options: TableOptions) -> BatchPreview:
    table = open_table(io.BytesIO(body), table_format, reading_of(options, LIMITS), is_gzipped=is_gzipped)
    plan, blocks = Plan.of(options, table.first), list(table.blocks())
    refuse_too_slow(plan, blocks)
    pair, verdicts, failed = plan.common_question().first_comparison.names, Verdicts(), 0
    bad: list[PreviewRow] = []
    good: list[PreviewRow] = []
    for block in blocks:
        results = plan.results(plan.read(block))
        is_bad = results.problem.codes >= 0
        failed += results.failed
        bad += _rows(block, results, np.flatnonzero(is_bad)[: MAX_LISTED - len(bad)])
        good += _rows(block, results, np.flatnonzero(~is_bad)[: MAX_LISTED - len(good)])
        codes = Counter(
            zip(results.favors.codes[~is_bad].tolist(), results.strength.codes[~is_bad].tolist(), strict=True)
        )
        for (side, strength), rows in codes.items():
            verdicts[_name(results.favors, side), _name(results.strength, strength)] += rows
    counts = _in_order(verdicts, pair)
    return BatchPreview(
        summary=batch_summary(counts, failed),
        comparison=pair,
        names=distinct([name.strip() for name in table.names]),
        columns=plan.column_use,
        rows=sum(map(len, blocks)),
        failed=failed,
        verdicts=counts,
        bad_rows=bad,
        good_rows=good,
    )


def _name(levels: Levels, code: int) -> str | None:
    return None if code < 0 else levels.names[code]


def _in_order(verdicts: Verdicts, pair: Pair) -> list[VerdictCount]:
    def place(each: VerdictCount) -> int:
        side = 0 if each.favors is None else 1 if each.favors == pair.denominator else -1
        return side * (1 + STRENGTHS.index(each.strength)) if each.strength else 0

    counts = (VerdictCount(favors=side, strength=strength, rows=rows) for (side, strength), rows in verdicts.items())
    return sorted(counts, key=place)


def _rows(block: Block, results: Results, rows: Indices) -> list[PreviewRow]:
    if not len(rows):
        return []
    columns = [as_text(column.gather(rows)).to_list() for column in block.cells.get_columns()]
    readings, shown = column_from(results.read_as).gather(rows), []
    for at, row in enumerate(rows.tolist()):
        log, favors = float(results.log_bayes_factor[row]), _name(results.favors, results.favors.codes[row])
        shown.append(
            PreviewRow(
                line=int(block.lines[row]),
                cells=[column[at] for column in columns],
                log_bayes_factor=log if math.isfinite(log) else None,
                # Beside a file's decimal commas, 1,590 would read as 1.59.
                bayes_factor_text=None if math.isnan(log) else ratio_text(log).replace(",", ""),
                favors=favors,
                strength=_name(results.strength, results.strength.codes[row]),
                read_as=readings[at],
                problem=_name(results.problem, results.problem.codes[row]),
            )
        )
    return shown
