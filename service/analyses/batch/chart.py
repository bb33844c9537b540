"""The chart of a batch. Only a correlation matrix has one."""

from schemas.analyses.matrix import COEFFICIENTS, NO_CHART, MatrixOptions, PairResult
from schemas.analyses.request import Request
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.record import declarations
from service.analyses.batch.many_outcomes import TermTable
from service.analyses.batch.matrix import compared_pair
from service.reporting.charts.draw import render
from service.reporting.charts.matrix import Cell, matrix_chart

MAX_CELLS = 20_000
MAX_PANELS = 24


def matrix_to_draw(request: Request | None) -> MatrixOptions:
    if not isinstance(request, MatrixOptions):
        raise InvalidRequestError(NO_CHART)
    return request


def draw_matrix(request: MatrixOptions, table: TermTable, chart_format: str, width: int) -> bytes:
    if len(table.block) > MAX_CELLS:
        detail = f"A chart has {MAX_CELLS:,} cells at most, not {len(table.block):,}. Ask for fewer columns."
        raise InvalidRequestError(Fault(("outcomes",), detail, code="too_large"))
    coefficient = COEFFICIENTS[request.type]
    by = [name for name in table.block.names if name not in declarations(PairResult)]
    groups: dict[str, list[Cell]] = {}
    for cells in table.block.cells.iter_rows():
        row = dict(zip(table.block.names, cells, strict=True))
        cell = Cell(*(row[name] for name in ("x", "y", coefficient, "log_bayes_factor", "favors", "strength")))
        groups.setdefault(", ".join(f"{name} = {row[name]}" for name in by), []).append(cell)
    if len(groups) > MAX_PANELS:
        detail = f"A chart has {MAX_PANELS} groups at most, not {len(groups):,}. Send fewer at a time."
        raise InvalidRequestError(Fault(("by",), detail, code="too_large"))
    names = list(dict.fromkeys(name for cell in next(iter(groups.values())) for name in (cell.x, cell.y)))
    pair = compared_pair(request)
    return render(matrix_chart(coefficient.replace("tau", "τ"), names, groups, pair, width), chart_format, width)
