"""A table of any size, streamed from file to file on every core."""

import gzip
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, cast

from tqdm import tqdm

from schemas.analyses.batch import MAX_COLUMNS, TableOptions
from schemas.analyses.endpoints import CHART_WIDTH
from schemas.analyses.observation_query import ObservationOptions
from schemas.data.table import MAX_TABLE_COLUMNS
from schemas.wire.codec import UnreadableError
from schemas.wire.formats import SUFFIXES, Format, format_of
from service.analyses.batch.account import Tally, column_lines, totals_in_words
from service.analyses.batch.answer import Answered, answered, write_answer
from service.analyses.batch.chart import draw_matrix, matrix_to_draw
from service.analyses.batch.many_outcomes import TermTable
from service.analyses.batch.opening import opened
from service.analyses.batch.plan import Plan
from service.analyses.batch.target import atomic_output
from service.frames.files import TableFile
from service.processes import map_in_children
from service.tables.options import Limits
from service.tables.table import BLOCK_ROWS, Block, Table

_FIRST_PIECE_ROWS = 256
_PIECE_SECONDS = 0.25
_SERIAL_SECONDS = 1.0
"""Children start only after this much work, which is about the time that they take to start."""


def convert(stream: IO[bytes], name: str, target: Path | None, options: TableOptions, jobs: int) -> int:
    """Answer the table in the file called `name`, and return the number of rows that failed."""
    own_format, is_gzipped = _input_format(name)
    wanted, wants_gzip = _output_format(target, own_format)
    table = opened(stream, own_format, is_gzipped, options, Limits(MAX_COLUMNS))
    plan, tally = Plan.of(options, table.first), Tally()
    print(*column_lines(table, plan), sep="\n", file=sys.stderr)
    with ExitStack() as stack:
        sink = stack.enter_context(_output(target, wants_gzip))
        answers = stack.enter_context(closing(_answers(table, plan, jobs)))
        shown = stack.enter_context(closing(_with_progress(answers, target)))
        totals = write_answer(sink, wanted, table.dialect, plan, map(tally.count, shown))
    print(*tally.lines(totals), sep="\n", file=sys.stderr)
    return totals.failed


def convert_observations(
    stream: IO[bytes],
    name: str,
    target: Path | None,
    options: ObservationOptions,
    chart: tuple[Path, str] | None = None,
) -> int:
    """The same for a table of observations, which is held whole. `chart` is a file to draw, and its format."""
    own_format, is_gzipped = _input_format(name)
    wanted, wants_gzip = _output_format(target, own_format)
    with _output(target, wants_gzip) as sink:
        table = TermTable.of(options, Limits(MAX_TABLE_COLUMNS), TableFile(stream, own_format, is_gzipped, options))
        if chart:
            with atomic_output(chart[0]) as picture:
                picture.write(draw_matrix(matrix_to_draw(options), table, chart[1], CHART_WIDTH))
        table.write(sink, wanted)
    if table.read_as:
        print(f"Read like: {table.read_as}.", file=sys.stderr)
    for line in totals_in_words(table.totals, len(table.block)):
        print(line, file=sys.stderr)
    return table.totals.failed


def _input_format(name: str) -> tuple[Format, bool]:
    own_format, is_gzipped = format_of(name)
    if own_format is Format.JSON:
        raise UnreadableError("The command reads table files, such as CSV. Post JSON rows to /v1/batch.")
    return own_format or Format.CSV, is_gzipped


@contextmanager
def _output(target: Path | None, wants_gzip: bool) -> Iterator[IO[bytes]]:
    with atomic_output(target) as sink:
        if wants_gzip:
            with gzip.GzipFile("", "wb", 4, sink, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield sink


def _output_format(target: Path | None, own_format: Format) -> tuple[Format, bool]:
    named, is_gzipped = format_of(target.name) if target else (None, False)
    if named and named is not named.answered_as:
        raise UnreadableError("SPSS and Stata files are read, but not written. Give `-o` a name that ends in .csv.")
    own_format = own_format.answered_as
    # Nobody wants a workbook on a terminal, or in a file that ends in .txt.
    if not named and not own_format.is_delimited and (target.suffix if target else sys.stdout.isatty()):
        endings = ", ".join(suffix for suffix, each in SUFFIXES.items() if each is each.answered_as)
        raise UnreadableError(f"The answer is not text. Give `-o` a name that ends in {endings}.")
    return named or own_format, is_gzipped


def _answers(table: Table, plan: Plan, jobs: int) -> Generator[Answered, None, None]:
    """A row may take a microsecond or a millisecond, so the first are timed, to size the rest's pieces."""
    size, spent = _FIRST_PIECE_ROWS, 0.0

    def cut() -> Iterator[Block]:
        for block in table.blocks():
            start = 0
            while start < len(block) or not start:
                stop = start + size
                yield block.part(start, stop)
                start = stop

    pieces = plan.reviewed((piece, plan.read(piece)) for piece in cut())
    for piece, rows in pieces:
        start = time.perf_counter()
        found = answered(plan, piece, rows)
        seconds = time.perf_counter() - start
        yield found
        spent += seconds
        if len(piece) >= _FIRST_PIECE_ROWS:
            size = max(_FIRST_PIECE_ROWS, min(BLOCK_ROWS, int(len(piece) * _PIECE_SECONDS / seconds)))
        if jobs > 1 and spent > _SERIAL_SECONDS:
            break
    with closing(map_in_children(plan.results, (((piece, rows), rows) for piece, rows in pieces), jobs)) as results:
        yield from (Answered.of(plan, piece, rows, found) for (piece, rows), found in results)


def _with_progress(answers: Iterator[Answered], target: Path | None) -> Generator[Answered, None, None]:
    # A bar would be torn by rows on the same terminal. None leaves it to whether standard error is one.
    hidden = True if target is None and sys.stdout.isatty() else None
    with tqdm(unit=" rows", unit_scale=True, disable=hidden, leave=False) as bar:
        for each in answers:
            yield each
            bar.update(len(each.block))
