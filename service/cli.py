"""The `bayes-evidence` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from schemas import VERSION

# Commands import what they need when they run: NumPy must not load before its threads are set.


def _serve(arguments: argparse.Namespace) -> int:
    from service.api.server import serve

    serve(arguments.host, arguments.port, arguments.workers)
    return 0


def _evaluate(arguments: argparse.Namespace) -> int:
    from schemas.codec import UnreadableError, dump_json, parse_json
    from schemas.faults import InvalidRequestError
    from service.analyses import analyse

    try:
        body = sys.stdin.buffer.read() if arguments.request == "-" else Path(arguments.request).read_bytes()
        answer = analyse("evidence", parse_json(body))
    except (OSError, UnreadableError, InvalidRequestError) as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.buffer.write(dump_json(answer, indent=True) + b"\n")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bayes-evidence", description="Exact Bayes factors for any hypotheses.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="run the HTTP service")
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8000, help="port to listen on (default: %(default)s)")
    serve.add_argument("--workers", type=int, default=os.cpu_count(), help="processes (default: one for each core)")
    serve.set_defaults(run=_serve)

    evaluate = commands.add_parser("evaluate", help="answer one JSON request, with no server")
    evaluate.add_argument("request", metavar="REQUEST.json", help="the request, or - for standard input")
    evaluate.set_defaults(run=_evaluate)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Parallel work is done by processes, which BLAS threads would only fight.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = _parser().parse_args(argv)
    status: int = arguments.run(arguments)
    return status
