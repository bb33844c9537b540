"""A short run of `benchmarks.fuzz`."""

from benchmarks.fuzz import outcomes
from benchmarks.harness import service
from schemas.analyses.endpoints import ENDPOINTS
from service.api.settings import PREFIX


def test_odd_requests_are_answered_or_refused():
    with service(environment={PREFIX + "WORK_SECONDS": "1"}) as server:
        found = list(outcomes(server, seed=2, count=150))
    assert [(case, answer) for case, status, answer, _ in found if status not in (200, 422)] == []
    assert {case.path for case, status, *_ in found if status == 200} >= {each.path for each in ENDPOINTS.values()}
