"""Make a seeded request, send it to the service in process, and judge the answer."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from flask.testing import FlaskClient
from flint import ctx

from service.api.app import create_app
from service.doubts.review import DOUBTS
from tests.reference import data_types
from tests.reference.draw import Draw
from tests.reference.marginal import Reference
from tests.reference.quadrature import ConvergenceError
from tests.reference.verdict import Verdict, judge


def make_request(data_type: str, seed: int, index: int) -> dict:
    """The same request for the same arguments, whatever else the sweep holds."""
    with ctx.workprec(256):
        return data_types.REGISTRY[data_type].generate(Draw(f"{data_type} {seed} {index}"))


def check(request: dict, reference: Callable[[dict], dict[str, Reference]] = data_types.reference) -> Verdict:
    try:
        truth = reference(request)
    except ConvergenceError as cause:
        return Verdict(request, [f"no reference: {cause}"], unconverged=True)
    client, start = _client(), time.process_time()
    # The data are odd on purpose, and only the arithmetic is judged.
    response = client.post("/v1/evidence", json=request | {"confirm": list(DOUBTS)})
    seconds = time.process_time() - start
    return replace(judge(request, response.status_code, response.get_json(), truth), seconds=seconds)


@cache
def _client() -> FlaskClient:
    return create_app().test_client()
