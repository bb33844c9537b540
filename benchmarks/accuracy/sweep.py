"""Make a seeded request, send it to the service in process, and judge the answer."""

import time
from dataclasses import replace
from functools import cache

from flask.testing import FlaskClient
from flint import ctx

from benchmarks.accuracy.cache import cached_reference
from benchmarks.accuracy.data_types import REGISTRY, entry_for
from benchmarks.accuracy.draw import Draw
from benchmarks.accuracy.quadrature import ConvergenceError
from benchmarks.accuracy.verdict import Verdict, judge
from service.api.app import create_app


def make_request(data_type: str, seed: int, index: int) -> dict:
    """The same request for the same arguments, whatever else the sweep holds."""
    with ctx.workprec(256):
        return REGISTRY[data_type].generate(Draw(f"{data_type} {seed} {index}"))


def check(request: dict, *, use_cache: bool = False) -> Verdict:
    reference = cached_reference if use_cache else REGISTRY[entry_for(request)].reference
    try:
        truth = reference(request)
    except ConvergenceError as cause:
        return Verdict(request, [f"no reference: {cause}"], unconverged=True)
    client, start = _client(), time.process_time()
    response = client.post("/v1/evidence", json=request)
    seconds = time.process_time() - start
    return replace(judge(request, response.status_code, response.get_json(), truth), seconds=seconds)


@cache
def _client() -> FlaskClient:
    return create_app().test_client()
