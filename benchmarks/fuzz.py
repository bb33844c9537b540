"""Seeded odd requests for every analysis, data type and prior, all found in the spec, against a real server.

None may get a 5xx or outlive the limit on work. Run: python -m benchmarks.fuzz [REQUESTS] [SEED]
With --large, one request in eight is large in work or memory, and the server has its usual time but only 4 GB.
"""

import argparse
import itertools
import json
import random
import select
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Server, service
from benchmarks.large_requests import large_requests
from schemas.analyses.endpoints import ENDPOINTS
from schemas.openapi import openapi_json
from service.api.settings import PREFIX

WORK_SECONDS = 2
_GRACE_SECONDS = 3  # for a new child to start
ADDRESS_SPACE = 4 * 2**30
_MOST_MEGABYTES, _SECONDS_TO_REFUSE = 1024, 5
_ONE_LARGE_IN = 8
_SCHEMAS = json.loads(openapi_json())["components"]["schemas"]
_ORDINARY = (0.05, 0.3, 0.5, 0.9, 1, 2, 3, 10, 30, 200)
_EXTREME = (0, -1, -0.4, 1e-100, 1e-6, 0.01, 1 - 1e-15, 1e4, 1e6, -1e6, 1e9, 1e100)


class Case(NamedTuple):
    path: str
    body: dict[str, Any]


def _resolved(schema: dict[str, Any]) -> dict[str, Any]:
    return _SCHEMAS[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _number(schema: dict[str, Any], chance: random.Random) -> float:
    low, high = schema.get("minimum", -1e100), schema.get("maximum", 1e100)
    value = min(max(chance.choice(_ORDINARY if chance.random() < 0.75 else _EXTREME), low), high)
    return round(value) if "integer" in schema.get("type", ()) else value


def _invented(schema: dict[str, Any], chance: random.Random) -> Any:
    """A value that the schema allows, with few of its optional fields, since those often exclude each other."""
    schema = _resolved(schema)
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return _invented(chance.choice([each for each in choices if each.get("type") != "null"]), chance)
    if "enum" in schema:
        return chance.choice(schema["enum"])
    kind = schema.get("type", "string")
    if "object" in kind:
        fields, required = schema.get("properties", {}), schema.get("required", ())
        return {
            name: _invented(each, chance) for name, each in fields.items() if name in required or chance.random() < 0.2
        }
    if "array" in kind:
        return [_invented(schema.get("items", {}), chance) for _ in range(schema.get("minItems", 1))]
    if "number" in kind or "integer" in kind:
        return _number(schema, chance)
    return chance.random() < 0.5 if "boolean" in kind else chance.choice(["H0", "H1"])


def _numbers_in(node: Any) -> Iterator[tuple[Any, Any]]:
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        if type(node[key]) in (int, float):
            yield node, key
        yield from _numbers_in(node[key])


def _starts() -> Iterator[Case]:
    """Each analysis's own examples, and each data type's examples under every analysis that takes data."""
    for endpoint in ENDPOINTS.values():
        fields = _SCHEMAS[endpoint.request.__name__]["properties"]
        yield from (Case(endpoint.path, example) for example in endpoint.request.examples.values())
        for example in ENDPOINTS["evidence"].request.examples.values():
            rest = {name: value for name, value in example.items() if name in fields}
            if "data" in fields:
                yield Case(endpoint.path, rest)
            elif "looks" in fields:
                yield Case(endpoint.path, rest | {"looks": [example["data"]] * 2, "cumulative": False})
        if "study" in fields:
            for study in _resolved(fields["study"])["oneOf"]:
                for seed in range(4):
                    yield Case(endpoint.path, {"study": _invented(study, random.Random(seed))})


def _changed(start: Case, prior: dict[str, Any], chance: random.Random) -> Case:
    body = json.loads(json.dumps(start.body))
    subject = body.get("data") or body.get("study") or body["looks"][0]
    declared = next(
        each
        for each in _SCHEMAS.values()
        if each.get("properties", {}).get("type", {}).get("enum") == [subject["type"]]
    )
    way = chance.random()
    if way < 0.4 and declared.get("x-hypothesis", "/PriorHypothesis").endswith("/PriorHypothesis"):
        priors = {"H0": {"type": "point", "value": chance.choice([0, 0.5, 1])}, "H1": _invented(prior, chance)}
        body = {name: value for name, value in body.items() if name not in ("test", "compare", "vary", "target")}
        body["hypotheses"] = [{"name": name, "prior": each} for name, each in priors.items()]
    elif way < 0.7 and "hypotheses" not in body:
        body["test"] = _invented({"$ref": declared.get("x-test", "/ParameterTest")}, chance)
    elif way < 0.85:
        fields = _SCHEMAS[ENDPOINTS[start.path.rpartition("/")[2]].request.__name__]["properties"]
        name = chance.choice(list(fields))
        body.setdefault(name, _invented(fields[name], chance))
    places = list(_numbers_in(body))
    for node, key in chance.sample(places, min(len(places), chance.choice([0, 0, 1, 1, 2]))):
        node[key] = chance.choice(_EXTREME) if chance.random() < 0.5 else node[key] * chance.choice([2, 30, 10_000])
    return Case(start.path + chance.choice([""] * 8 + ["?format=vega-lite", "?format=report"]), body)


def cases(seed: int) -> Iterator[Case]:
    """Without end. Starts and priors are dealt in turn, so that a run of a few hundred meets them all."""
    chance, starts = random.Random(seed), list(_starts())
    priors = itertools.cycle(_SCHEMAS["Prior"]["oneOf"])
    while True:
        for start in chance.sample(starts, len(starts)):
            yield _changed(start, next(priors), chance)


def _with_large_cases(seed: int) -> Iterator[Case]:
    odd = cases(seed)
    for path, body in large_requests(seed):
        yield Case(path, body)
        yield from itertools.islice(odd, _ONE_LARGE_IN - 1)


def outcomes(server: Server, seed: int, count: int) -> Iterator[tuple[Case, int, bytes, float]]:
    """Each case with its status, its answer and the seconds that it took."""
    with closing(server.connect()) as connection:
        for case in itertools.islice(cases(seed), count):
            start = time.perf_counter()
            connection.request("POST", case.path, json.dumps(case.body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            yield case, response.status, response.read(), time.perf_counter() - start


def _watched(server: Server, case: Case, patience: float) -> tuple[str, float, float]:
    """The outcome, the seconds and the peak megabytes of one request. It is abandoned after `patience` seconds."""
    with suppress(OSError):
        for pid in server.worker_ids() + server.child_ids():
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    with closing(server.connect()) as connection:
        start, peak, is_ready = time.perf_counter(), 0.0, False
        connection.request("POST", case.path, json.dumps(case.body), {"Content-Type": "application/json"})
        while not is_ready and time.perf_counter() - start < patience:
            is_ready = bool(select.select([connection.sock], [], [], 0.1)[0])
            with suppress(OSError, IndexError):  # a child has just ended
                peak = max(peak, server.worker_megabytes("VmHWM"))
        if not is_ready:
            return "abandoned", patience, peak
        response = connection.getresponse()
        answer = response.read()
        outcome = json.loads(answer)["errors"][0]["code"] if response.status == 422 else str(response.status)
        return outcome, time.perf_counter() - start, peak


def large(count: int, seed: int, patience: float) -> int:
    """None may get a 5xx, take over 1 GB, or be refused for its size after more than 5 s."""
    seen: Counter[str] = Counter()
    failures, highest = 0, 0.0
    with service(environment={PREFIX + "LOG_REQUESTS": "false"}, address_space=ADDRESS_SPACE) as server:
        for index, case in enumerate(itertools.islice(_with_large_cases(seed), count)):
            outcome, seconds, peak = _watched(server, case, patience)
            seen[outcome] += 1
            highest = max(highest, peak)
            is_late = outcome == "too_large" and seconds > _SECONDS_TO_REFUSE
            has_failed = outcome.startswith("5") or peak > _MOST_MEGABYTES or is_late
            failures += has_failed
            if has_failed or seconds > _SECONDS_TO_REFUSE:
                subject = json.dumps(case.body)[:150]
                figures = f"{'FAILED' if has_failed else 'slow  '} {outcome} in {seconds:.1f} s and {peak:.0f} MB"
                print(f"{figures}: request {index}, {case.path} {subject}", flush=True)
    print(f"{failures} of {count:,} requests failed. Outcomes: {dict(seen)}. Peak memory: {highest:.0f} MB")
    return int(failures > 0)


def main(count: int, seed: int) -> int:
    statuses: Counter[int] = Counter()
    failures = 0
    environment = {PREFIX + "WORK_SECONDS": str(WORK_SECONDS), PREFIX + "LOG_REQUESTS": "false"}
    with service(environment=environment, log=sys.stderr.buffer) as server:
        for case, status, _, seconds in outcomes(server, seed, count):
            statuses[status] += 1
            has_failed = status not in (200, 422) or seconds > WORK_SECONDS + _GRACE_SECONDS
            failures += has_failed
            if has_failed or seconds > WORK_SECONDS:
                verdict = "FAILED " if has_failed else "stopped"
                print(f"{verdict} {status} in {seconds:.1f} s: {case.path} {json.dumps(case.body)}", flush=True)
    print(f"{failures} of {count:,} requests failed. Statuses: {dict(statuses)}")
    return int(failures > 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=int, nargs="?", default=3000)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--wait", type=float, default=120, help="with --large, the seconds to wait for each answer")
    given = parser.parse_args()
    sys.exit(large(given.requests, given.seed, given.wait) if given.large else main(given.requests, given.seed))
