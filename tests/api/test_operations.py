"""Keys, CORS, request ids, logs and metrics, in process."""

import json
import logging

import pytest

from service.api import analyses
from service.api.app import create_app
from service.api.logs import JsonFormatter
from service.api.settings import Settings

REQUEST = {"data": {"type": "t_test", "t": 2.2, "n1": 25}}
KEYS = ("first-key-0123456789", "second-key-0123456789")
ORIGIN = "https://lab.example.org"


@pytest.fixture(scope="module")
def guarded():
    return create_app(Settings(api_keys=KEYS, cors_origins=(ORIGIN,), log_requests=False)).test_client()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer é", f"Basic {KEYS[0]}", f"Bearer {KEYS[0][:-1]}", KEYS[0]])
@pytest.mark.parametrize("path", ["/v1/evidence", "/v1/batch", "//v1/evidence", "/metrics"])
def test_a_wrong_key_is_refused(guarded, path, header):
    method = "GET" if path == "/metrics" else "POST"
    response = guarded.open(
        method=method, json=REQUEST, headers={"Authorization": header}, environ_overrides={"PATH_INFO": path}
    )
    assert (response.status_code, response.mimetype) == (401, "application/problem+json")
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


@pytest.mark.parametrize("header", [f"Bearer {KEYS[0]}", f"bearer {KEYS[1]}"])
def test_each_key_is_taken(guarded, ask, header):
    assert guarded.post("/v1/evidence", json=REQUEST, headers={"Authorization": header}).json == ask(REQUEST)


@pytest.mark.parametrize("path", ["/health", "/docs", "/openapi.json", "/static/docs.js"])
def test_pages_need_no_key(guarded, path):
    with guarded.get(path) as response:
        assert response.status_code == 200


def test_a_listed_origin_may_ask_first_and_read_refusals(guarded):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = guarded.options("/v1/batch", headers={"Origin": ORIGIN, **asking})
    assert (preflight.status_code, preflight.headers["Access-Control-Allow-Headers"]) == (200, "authorization")
    refusal = guarded.post("/v1/batch", headers={"Origin": ORIGIN})
    assert refusal.headers["Access-Control-Allow-Origin"] == ORIGIN
    assert set(refusal.access_control_expose_headers) == {
        "Retry-After",
        "X-Confirmed",
        "X-Failed-Rows",
        "X-Request-ID",
    }


@pytest.mark.parametrize("origin", [ORIGIN + ".example.com", "https://labxexample.org", ORIGIN + ":8", "null"])
def test_other_origins_get_no_leave(guarded, origin):
    assert "Access-Control-Allow-Origin" not in guarded.get("/health", headers={"Origin": origin}).headers


def test_no_origin_is_allowed_by_default(client):
    assert "Access-Control-Allow-Origin" not in client.get("/health", headers={"Origin": ORIGIN}).headers


def test_a_request_id_is_kept_only_if_it_is_plain(client):
    offers = ["run-7.a_b", 'a"b', "x" * 65, "", ""]
    ids = [client.get("/health", headers={"X-Request-ID": offer}).headers["X-Request-ID"] for offer in offers]
    assert ids[0] == offers[0]
    assert [len(each) for each in set(ids[1:])] == [32] * 4


def test_logs_and_labels_hold_nothing_that_was_sent(capfd):
    client = create_app(Settings()).test_client()
    first = client.post("/v1/evidence?secret=1", json={"secret": 1})
    client.open("/secret", method="SECRET")
    metrics, log = client.get("/metrics").text, capfd.readouterr().err
    assert "secret" not in (metrics + log).lower()
    assert 'bayes_evidence_requests_total{method="POST",route="/v1/evidence",status="422"} 1.0' in metrics
    entries = list(map(json.loads, log.splitlines()))
    assert [(each["route"], each["status"]) for each in entries[:2]] == [("/v1/evidence", 422), ("other", 404)]
    assert entries[0]["request_id"] == first.headers["X-Request-ID"]


def test_an_app_in_process_is_quiet(client, capfd):
    client.get("/health")
    assert capfd.readouterr().err == ""


def test_a_fault_is_logged_with_its_place_but_not_its_text(client, monkeypatch, caplog):
    monkeypatch.setattr(analyses, "request_for", lambda name, document: int(document))
    monkeypatch.setattr(caplog.handler, "formatter", JsonFormatter())
    with caplog.at_level(logging.ERROR):
        response = client.post("/v1/evidence", json="secret")
    entry = json.loads(caplog.text)
    assert (response.status_code, entry["exception"]) == (500, "ValueError")
    assert entry["request_id"] == response.headers["X-Request-ID"]
    assert __file__ in entry["stack"][-1]
    assert "secret" not in caplog.text + response.text
