"""Real servers on loopback, alone and behind the committed nginx configuration."""

import json
import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.cluster import NGINX, cluster
from benchmarks.harness import eventually, service
from schemas.analyses.batch import MAX_BATCH_BYTES
from schemas.wire.codec import MAX_BODY_BYTES
from schemas.wire.problem import MEDIA_TYPE, PROBLEM_KINDS
from service.api.server import SHUTDOWN_SECONDS
from service.api.settings import PREFIX, VARIABLES

SMALL = json.dumps({"data": {"type": "t_test", "t": 2.2, "n1": 25}}).encode()

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and Linux's loopback addresses")
with_nginx = pytest.mark.skipif(not (NGINX or os.environ.get("REQUIRE_NGINX")), reason="needs nginx")


def send(server, path="/v1/evidence", body=SMALL, **headers):
    with closing(server.connect()) as connection:
        connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        response.body = response.read()
        return response


def start_upload(server, size, path="/v1/evidence"):
    """Return once the server has taken the request up."""
    connection = server.connect()
    headers = {"Content-Type": "application/json", "Content-Length": size, "Expect": "100-continue"}
    connection.request("POST", path, headers=headers)
    assert connection.sock.recv(25).startswith(b"HTTP/1.1 100")
    return connection


def assert_problem(response, status):
    problem, kind = json.loads(response.body), PROBLEM_KINDS[status]
    assert (response.status, response.getheader("Content-Type"), problem["status"]) == (status, MEDIA_TYPE, status)
    assert (problem["type"], problem["title"]) == (f"urn:bayes-evidence:problem:{kind.slug}", kind.title)


@on_linux
def test_workers_share_metrics_log_json_and_finish_before_they_stop(tmp_path):
    log = tmp_path / "log"
    with log.open("ab") as stream, service(2, {"TMPDIR": str(tmp_path)}, stream) as server:
        sent = 0

        def both_have_counted():
            nonlocal sent
            sent += send(server).status == 200
            return len(list(tmp_path.glob("*/counter_*"))) == 2

        eventually(both_have_counted)
        families = text_string_to_metric_families(send(server, "/metrics", None).body.decode())
        counts = [each for family in families for each in family.samples if each.name.endswith(("_total", "_count"))]
        assert [each.value for each in counts if each.labels["route"] == "/v1/evidence"] == [sent, sent]

        assert send(server, "/?" + "secret" * 2000).status == 414
        assert send(server, **{"Content-Length": "secret"}).status == 400
        assert_problem(send(server, body=b"secret\r\n", **{"Transfer-Encoding": "chunked"}), 400)

        with closing(start_upload(server, len(SMALL), "/v1/robustness")) as connection:
            server.process.terminate()
            eventually(lambda: len(server.worker_ids()) == 1)
            connection.send(SMALL)
            assert connection.getresponse().status == 200
        assert server.process.wait(15) == 0
    assert list(tmp_path.iterdir()) == [log]
    assert "secret" not in log.read_text()
    assert {json.loads(line)["level"] for line in log.read_text().splitlines()} == {"info", "warning"}


def test_an_uploader_reads_its_refusal_and_a_stalled_one_holds_nobody_up():
    large = SMALL.ljust(MAX_BODY_BYTES)
    with service(environment={PREFIX + "UPLOAD_SECONDS": "2"}) as server, ExitStack() as stack:
        assert_problem(send(server, body=large * 16), 413)
        assert_problem(send(server, body=iter([large] * 16)), 413)
        assert_problem(send(server, "/v1/design", large * 16, Connection="close"), 413)
        stalled = [stack.enter_context(closing(start_upload(server, size))) for size in [len(large), len(SMALL)] * 20]
        assert send(server, "/health", None).status == send(server).status == send(server, body=large).status == 200
        assert {each.getresponse().status for each in stalled} == {400}


@on_linux
@with_nginx
def test_nginx_limits_retries_and_follows_the_replicas(ask):
    with cluster() as running:
        nginx, (first, second) = running.nginx, running.replicas
        response = send(nginx, "/v1/evidence?secret", SMALL.ljust(MAX_BODY_BYTES), **{"X-Request-ID": "run-7"})
        assert (json.loads(response.body), response.getheader("X-Request-ID")) == (ask(json.loads(SMALL)), "run-7")
        table = send(nginx, "/v1/batch?type=t_test", b"t,n1\n2.2,25\n", **{"Content-Type": "text/csv"})
        assert (table.status, table.getheader("X-Failed-Rows")) == (200, "0")
        assert_problem(send(nginx, "/v1/batch", SMALL.ljust(MAX_BATCH_BYTES)), 422)
        for path, limit in [("/v1/evidence", MAX_BODY_BYTES), ("/v1/batch", MAX_BATCH_BYTES)]:
            assert_problem(send(nginx, path, bytes(limit + 1)), 413)
            assert_problem(send(nginx, path, iter([bytes(limit + 1)])), 413)
        assert_problem(send(nginx, "/?" + "secret" * 2000), 400)

        first.kill()
        assert {send(nginx).status for _ in range(30)} == {200}
        assert '"502, 200"' in running.log.read_text()

        running.addresses[:] = [first.host]
        # Each of nginx's workers resolves the name in its own time.
        refusal = eventually(lambda: (found := send(nginx, "/v1/evidence?secret")).status != 200 and found)
        assert_problem(refusal, 503)
        assert refusal.getheader("Retry-After") == "2"
        running.addresses.append(second.host)
        eventually(lambda: send(nginx).status == 200)

        log = running.log.read_text()
        assert "secret" not in log
        assert "run-7" in [json.loads(line)["request_id"] for line in log.splitlines()]


def test_compose_stays_on_loopback_and_waits_for_shutdown():
    services = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
    assert [port for each in services.values() for port in each.get("ports", [])] == ["${PUBLISH:-127.0.0.1:8000}:8080"]
    assert all(int(each["stop_grace_period"].removesuffix("s")) > SHUTDOWN_SECONDS for each in services.values())
    assert set(services["api"]["environment"]) == set(VARIABLES) - {PREFIX + "HOST", PREFIX + "PORT"}
