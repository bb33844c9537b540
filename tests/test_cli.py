import json
import subprocess
import sys

import pytest

from benchmarks.harness import post, service
from schemas.data.registry import DATA_TYPES
from service.cli import main
from service.handlers.registry import MODELS

REQUEST = {"data": {"type": "t_test", "t": 2.2, "n1": 25}}


def test_evaluate_gives_the_services_answer(ask, tmp_path, capsys):
    (tmp_path / "request.json").write_text(json.dumps(REQUEST), encoding="utf-8-sig")
    assert main(["evaluate", str(tmp_path / "request.json")]) == 0
    assert json.loads(capsys.readouterr().out) == ask(REQUEST)


def test_every_data_type_has_a_model():
    assert set(MODELS) == set(DATA_TYPES)


def test_evaluate_writes_the_services_report(client, tmp_path, capsys):
    (tmp_path / "request.json").write_text(json.dumps(REQUEST))
    assert main(["evaluate", str(tmp_path / "request.json"), "--format", "report"]) == 0
    assert capsys.readouterr().out == client.post("/v1/evidence?format=report", json=REQUEST).text


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"data": {"type": "binomial"}}', "/data/trials: "), ("{", "not JSON"), (None, "No such file")],
)
def test_evaluate_explains_bad_input(tmp_path, capsys, text, message):
    if text:
        (tmp_path / "request.json").write_text(text)
    with pytest.raises(SystemExit, match="2"):
        main(["evaluate", str(tmp_path / "request.json")])
    assert message in capsys.readouterr().err


def test_a_chart_never_replaces_the_request(tmp_path, capsys):
    (request := tmp_path / "r.json").write_text(json.dumps(REQUEST))
    (link := tmp_path / "link.json").symlink_to(request)
    for chart in (request, link):
        with pytest.raises(SystemExit, match="2"):
            main(["evaluate", str(request), "--chart", str(chart)])
        assert "is the request" in capsys.readouterr().err
    assert json.loads(request.read_text()) == REQUEST


def test_neither_evaluate_nor_an_idle_service_loads_a_columnar_library():
    script = (
        "import sys; from service.cli import main; from service.api.app import create_app; "
        "main(['evaluate', '-']); create_app(); sys.exit(bool({'polars', 'pyarrow', 'openpyxl'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=json.dumps(REQUEST), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_serve_answers_and_refuses_an_oversized_chunked_body(ask):
    with service() as server:
        connection = server.connect()
        assert json.loads(post(connection, "/v1/evidence", REQUEST)) == ask(REQUEST)
        chunks = iter([json.dumps(REQUEST).encode(), b" " * 2**21])
        connection.request("POST", "/v1/evidence", chunks, {"Content-Type": "application/json"})
        assert connection.getresponse().status == 413
        connection.close()
