"""The `bayes-evidence` command."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NoReturn

from schemas import VERSION

if TYPE_CHECKING:
    from schemas.analyses.request import Request

# Commands import what they need when they run: NumPy must not load before its threads are set.

_ROWS_FAILED = 1
_BAD_INPUT = 2
_PIPE_CLOSED = 141  # as if by SIGPIPE
_CHART_FORMATS = {".svg": "svg", ".png": "png", ".json": "vega-lite"}
_BATCH_OPTIONS = {
    "type": "the data type of every row, such as t_test; needed unless there is a --formula",
    "alternative": "two-sided, greater or less",
    "scale": "a number, or medium, wide or ultrawide",
    "null_value": "the value under H0",
    "null_interval": "its two ends, as in --null-interval=-0.1,0.1",
    "units": "what the null value and interval are measured in: sd, raw or log",
    "prior_odds": "H1 over H0",
    "prior": "H1's prior, as JSON",
    "test": "the whole `test`, as JSON",
    "hypotheses": "`hypotheses` in place of a test, as JSON",
    "compare": "the one comparison to make, as JSON",
    "given": "earlier data that every row learns from, as JSON",
    "confirm": "the codes of doubts that you have checked, with commas",
    "sheet": "the name of a workbook's sheet (default: the first)",
    "decimal": "point or comma (default: what the numbers show)",
    "encoding": "the file's encoding, if it is not UTF-8, UTF-16 or Windows-1252",
}


def _fail(error: object) -> NoReturn:
    print(error, file=sys.stderr)
    raise SystemExit(_BAD_INPUT)


def _discard_stdout() -> None:
    """Python flushes standard output as it ends, and would wait for it, or complain that it cannot."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _open_input(name: str) -> Iterator[IO[bytes]]:
    """Open the input, and turn whatever is wrong with it or with the output into a message."""
    from schemas.wire.codec import UnreadableError
    from schemas.wire.faults import InvalidRequestError

    try:
        if name == "-":
            yield sys.stdin.buffer
        else:
            with Path(name).open("rb") as stream:
                yield stream
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        _discard_stdout()
        raise SystemExit(_PIPE_CLOSED) from None
    except (OSError, UnreadableError, InvalidRequestError) as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_stdout()
        _fail(error)


def _is_input(path: Path, stream: IO[bytes]) -> bool:
    """Compares inodes, so that it also sees links and redirected standard input."""
    try:
        return os.path.samestat(path.stat(), os.fstat(stream.fileno()))
    except OSError:
        return False


def _exit_on_signals() -> None:
    """Raising `SystemExit` lets the cleanup run, which removes unfinished output and kills the children."""

    def end(number: int, _: object) -> NoReturn:
        _discard_stdout()
        raise SystemExit(128 + number)

    for number in signal.Signals:
        # One that is ignored stays so, as under `nohup`.
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, end)


def _serve(arguments: argparse.Namespace) -> int:
    if sys.platform == "win32":
        _fail("`serve` needs Linux or macOS. On Windows, use Docker or WSL; `evaluate` and `batch` need neither.")
    from service.api.server import serve
    from service.api.settings import Settings, SettingsError

    try:
        serve(Settings.read(os.environ, host=arguments.host, port=arguments.port, workers=arguments.workers))
    except SettingsError as error:
        _fail(error)
    return 0


class _Option(argparse.Action):
    """Collects options as (name, value) pairs, like a URL's query."""

    def __call__(self, _: Any, namespace: argparse.Namespace, values: Any, option_string: str | None = None) -> None:
        namespace.pairs = [*namespace.pairs, (self.dest, values)]


def _query_pairs(prefix: str, assignments: Sequence[str]) -> list[tuple[str, str]]:
    return [(prefix + field, value) for field, _, value in (each.partition("=") for each in assignments)]


def _request(arguments: argparse.Namespace, stream: IO[bytes]) -> "Request":
    from schemas.analyses.batch_query import COLUMN_PREFIX, names_in_option
    from schemas.analyses.endpoints import ENDPOINTS
    from schemas.analyses.table_query import table_query
    from schemas.wire.codec import parse_json
    from schemas.wire.formats import Format, format_of
    from service.analyses.run import request_for

    own_format, is_gzipped = format_of(arguments.request)
    pairs, endpoint = [*arguments.pairs, *_query_pairs(COLUMN_PREFIX, arguments.column)], ENDPOINTS[arguments.analysis]
    of_table = [name for name, _ in pairs if name != "confirm"]
    if not of_table and own_format in (None, Format.JSON):
        document = parse_json(stream.read())
        if pairs and isinstance(document, dict):
            own = document.get("confirm") or []
            codes = [code for _, text in pairs for code in names_in_option(text)]
            document["confirm"] = [*(own if isinstance(own, list) else [own]), *codes]
        return request_for(endpoint.name, document)
    if own_format is Format.JSON:
        _fail(f"--{of_table[0].replace('_', '-')} is for a table file. A JSON request holds its own fields.")
    if not endpoint.takes_tables:
        _fail(f"`{endpoint.name}` takes a JSON request, and no table file.")
    from service.analyses.table_file import request_with
    from service.frames.files import TableFile

    query = table_query(endpoint.request, pairs)
    return request_with(endpoint.name, TableFile(stream, own_format or Format.CSV, is_gzipped, query.file), query)


def _chart(arguments: argparse.Namespace, stream: IO[bytes]) -> tuple[Path, str] | None:
    """The chart's file and format, if one is asked for."""
    chart: Path | None = arguments.chart
    if chart is None:
        return None
    if chart.suffix.lower() not in _CHART_FORMATS:
        _fail(f"--chart: give a file that ends in {', '.join(_CHART_FORMATS)}.")
    if _is_input(chart, stream):
        _fail("--chart: this file is the request, which would be lost. Give the chart another name.")
    return chart, _CHART_FORMATS[chart.suffix.lower()]


def _evaluate(arguments: argparse.Namespace) -> int:
    from schemas.wire.codec import dump_json
    from service.analyses.batch.target import atomic_output
    from service.analyses.run import answer_to

    with _open_input(arguments.request) as stream:
        chart = _chart(arguments, stream)
        if arguments.chart_type and not chart:
            _fail("--chart-type: add --chart FILE, to say where the chart goes.")
        request = _request(arguments, stream)
        answer = answer_to(arguments.analysis, request)
        if arguments.format == "json":
            text = dump_json(answer, indent=True) + b"\n"
        else:
            from service.analyses.report import report_on

            text = report_on(arguments.analysis, request, answer).encode()
        if chart:
            from service.reporting.charts.draw import draw

            picture = draw(answer, chart[1], chart_type=arguments.chart_type)
            _exit_on_signals()
            with atomic_output(chart[0]) as sink:
                sink.write(picture)
        sys.stdout.buffer.write(text)
    return 0


def _batch(arguments: argparse.Namespace) -> int:
    from schemas.analyses.batch_query import COLUMN_PREFIX, SET_PREFIX, table_options
    from schemas.analyses.matrix import NO_CHART, MatrixOptions
    from schemas.analyses.observation_query import observation_options
    from schemas.wire.formats import Format, format_of
    from service.analyses.batch.files import convert, convert_observations
    from service.processes import usable_cores

    _exit_on_signals()  # after polars has loaded, since it sets a handler of its own
    pairs = [*arguments.pairs, *_query_pairs(COLUMN_PREFIX, arguments.column), *_query_pairs(SET_PREFIX, arguments.set)]
    pairs += [("find", "true")] if arguments.find else []
    target = None if arguments.output == "-" else Path(arguments.output)
    with _open_input(arguments.file) as stream:
        if target and format_of(arguments.file)[0] is Format.XLSX and _is_input(target, stream):
            _fail("-o: this workbook is the input, and would lose its other sheets and styles. Give another name.")
        chart, options = _chart(arguments, stream), observation_options(pairs)
        if chart and not isinstance(options, MatrixOptions):
            _fail(f"--chart: {NO_CHART.detail}")
        if chart and target and chart[0].resolve() == target.resolve():
            _fail("--chart: this file is the output too. Give the chart another name.")
        if options:
            failed = convert_observations(stream, arguments.file, target, options, chart)
        else:
            failed = convert(stream, arguments.file, target, table_options(pairs), arguments.jobs or usable_cores())
    return _ROWS_FAILED if failed else 0


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("give a whole number from 1 to 1024")
    return int(text)


def _add_options(parser: argparse.ArgumentParser, title: str, meanings: Mapping[str, str]) -> None:
    group = parser.add_argument_group(title)
    for name, meaning in meanings.items():
        group.add_argument(
            f"--{name.replace('_', '-')}", action=_Option, metavar="VALUE", help=meaning.replace("%", "%%")
        )
    parser.set_defaults(pairs=[])


def _parser() -> argparse.ArgumentParser:
    from schemas.analyses.endpoints import CHART_TYPES, ENDPOINTS
    from schemas.analyses.many_outcomes import ManyOutcomesRequest
    from schemas.analyses.many_tests import TableSettings
    from schemas.analyses.table_query import query_fields
    from schemas.data.regression.linear_model import LinearModelData
    from schemas.wire.record import declarations

    parser = argparse.ArgumentParser(prog="bayes-evidence", description="Exact Bayes factors for any hypotheses.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="run the HTTP service")
    serve.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, help="the port to listen on (default: 8000)")
    serve.add_argument("--workers", type=int, help="processes (default: one for each core)")
    serve.set_defaults(run=_serve)

    evaluate = commands.add_parser("evaluate", help="answer one JSON request or one table, with no server")
    evaluate.add_argument("request", metavar="FILE", help="a JSON request or a table, or - for standard input")
    evaluate.add_argument("--analysis", choices=list(ENDPOINTS), default="evidence", help="default: %(default)s")
    evaluate.add_argument(
        "--format", choices=["json", "report"], default="json", help="report: a paragraph for a paper"
    )
    evaluate.add_argument(
        "--chart", type=Path, metavar="FILE", help="also write the chart: .svg, .png or .json (Vega-Lite)"
    )
    evaluate.add_argument("--chart-type", choices=CHART_TYPES, help="for a meta-analysis's posterior (default: forest)")
    evaluate.add_argument("--column", action="append", default=[], metavar="FIELD=NAME", help="where a field is")
    of_tables = [query_fields(each.request) for each in reversed(ENDPOINTS.values()) if each.takes_tables]
    meanings = {name: each.description for fields in of_tables for name, each in fields.items()}
    _add_options(evaluate, "for a table (lists of names with commas; objects as JSON)", meanings)
    evaluate.set_defaults(run=_evaluate)

    batch = commands.add_parser(
        "batch",
        help="add a Bayes factor to each row of a table, with no server",
        description="A name gives the format: .csv, .tsv, .xlsx, .parquet, .arrows, .sav or .dta, and .gz if gzipped.",
        epilog="Exit status: 0 if every row has a result, 1 if some have a problem, 2 if the input cannot be used.",
    )
    batch.add_argument("file", metavar="FILE", nargs="?", default="-", help="the table (default: standard input)")
    batch.add_argument("-o", "--output", default="-", metavar="OUT", help="where to write (default: standard output)")
    batch.add_argument("--column", action="append", default=[], metavar="FIELD=NAME", help="where a field is")
    batch.add_argument("--set", action="append", default=[], metavar="FIELD=VALUE", help="a field for every row")
    _add_options(batch, "the question, and how to read the file", _BATCH_OPTIONS)
    of_models = {**declarations(TableSettings), **query_fields(ManyOutcomesRequest, [LinearModelData])}
    meanings = {name: each.description for name, each in of_models.items() if name not in _BATCH_OPTIONS}
    _add_options(batch, "for a table of observations (lists of names with commas)", meanings)
    batch.add_argument("--chart", type=Path, metavar="FILE", help="also draw a correlation matrix: .svg, .png or .json")
    batch.add_argument("--find", action="store_true", help="with --type reported: find the results in a plain text")
    batch.add_argument("--jobs", type=_count, metavar="N", help="processes (default: one for each core)")
    batch.set_defaults(run=_batch)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Parallel work is done by processes, which the libraries' threads would only fight.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    try:
        arguments = _parser().parse_args(argv)
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
