import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from pytest import approx

from benchmarks.harness import BIN, eventually, has_ended
from service.analyses.batch import files
from service.cli import main

COMMAND = [BIN / "bayes-evidence", "batch", "--type", "t_test"]
TABLE = ("id,T value,n1\n" + "".join(f"s{at},{at / 9000},{at % 90 + 2}\n" for at in range(40_000))).encode()
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")


@pytest.fixture
def batch(tmp_path, monkeypatch):
    """Run the command in this process, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda *arguments: main(["batch", "--type", "t_test", *arguments])


def test_many_processes_give_the_services_answer(send, batch, monkeypatch):
    monkeypatch.setattr(files, "_SERIAL_SECONDS", 0)
    monkeypatch.setattr(files, "BLOCK_ROWS", 3000)
    Path("in.csv").write_bytes(TABLE)
    assert batch("in.csv", "--column", "t=t_value", "--scale", "wide", "--jobs", "2", "-o", "out.csv") == 0
    assert Path("out.csv").read_bytes() == send(TABLE, "column.t=t_value&scale=wide").data


def test_it_says_how_it_read_the_table(batch, capsys):
    Path("in.csv").write_text("id;T value;N\na;2,1;40\nb;0,5;31\nc;2;1\n")
    assert batch("in.csv", "--column", "t=t_value", "--set", "design=between", "-o", "out.csv") == 1
    assert capsys.readouterr().err.splitlines() == [
        "Read with semicolons, a decimal comma, and as utf-8.",
        "Used: 'T value' as t, 'N' as n.",
        "Set for every row: design = two_groups.",
        "Passed through: 'id'.",
        "2 rows read like: t_test, two_groups, 20 and 20.",
        "1 of 3 rows failed. The `problem` column says why.",
    ]
    assert len(Path("out.csv").read_text().splitlines()) == 4


def test_names_give_the_formats(batch):
    pl.DataFrame({"t": [2.1], "n1": [20], "n2": [20]}).write_excel("in.xlsx", worksheet="Data")
    assert batch("in.xlsx", "--sheet", "Data", "-o", "out.parquet") == 0
    assert pl.read_parquet("out.parquet")["log_bayes_factor"][0] == approx(0.52784335)
    Path("in.csv.gz").write_bytes(gzip.compress(b"t,n1,n2\n2.1,20,20\n"))
    assert batch("in.csv.gz", "-o", "out.tsv.gz") == 0
    assert gzip.decompress(Path("out.tsv.gz").read_bytes()).splitlines()[1].startswith(b"2.1\t20\t20\t1.695")
    for name in ("in.xlsx", "out.txt"):
        with pytest.raises(SystemExit, match="2"):
            batch("in.xlsx", "-o", name)


def test_a_late_fault_leaves_the_old_output(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    command = [*COMMAND, "-o", tmp_path / "out.csv"]
    table = b"t,n1\n" + b"2.123456789012345678901234567890,30\n" * 100_000 + b'"unclosed,2\n'
    done = subprocess.run(command, input=table, capture_output=True)
    assert (done.returncode, b"Used:" in done.stderr, b"line 100002" in done.stderr) == (2, True, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


@on_linux
@pytest.mark.parametrize(
    ("arguments", "text"),
    [(COMMAND, "t,n1\n2,9\n"), ([COMMAND[0], "evaluate", "-"], '{"data": {"type": "t_test", "t": 2, "n1": 9}}')],
)
def test_a_full_disk_and_a_closed_pipe_end_it_plainly(arguments, text):
    reader, writer = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("wb") as full, os.fdopen(writer, "wb") as closed:
        for sink, status in ((full, 2), (closed, 141)):
            done = subprocess.run(arguments, input=text, stdout=sink, stderr=subprocess.PIPE, text=True)
            assert (done.returncode, "No space" in done.stderr) == (status, sink is full)
            assert "Exception" not in done.stderr and "Traceback" not in done.stderr


@on_linux
@pytest.mark.parametrize(("name", "to_all"), [("SIGINT", True), ("SIGTERM", False), ("SIGHUP", True)])
def test_one_signal_stops_slow_work_and_leaves_nothing(tmp_path, name, to_all):
    number = signal.Signals[name]
    (tmp_path / "in.csv").write_bytes(b"t,n1\n" + b"2.1,30\n" * 1_000_000)
    slow = ["--prior", '{"type": "student_t", "location": 0.3, "scale": 0.1, "df": 3}', "--null-interval=-0.1,0.1"]
    with subprocess.Popen(
        [*COMMAND, *slow, "in.csv", "-o", "out.csv", "--jobs", "2"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests themselves may run with it ignored
    ) as process:
        children = []
        while len(children) < 2:
            assert process.poll() is None
            time.sleep(0.01)
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        (os.killpg if to_all else os.kill)(process.pid, number)
        errors = process.communicate(timeout=2)[1]
    assert (process.returncode, errors.splitlines()[2:]) == (128 + number, [])
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    assert eventually(lambda: all(map(has_ended, children)))


def test_results_are_found_in_a_text_by_the_command_and_over_http(send, tmp_path):
    text = "Recall rose with age, r(58) = .31. See Table 2."
    (row,) = send(text, "find=true", kind="reported", content_type="text/plain").json["rows"]
    assert (row["text"], row["problem"]) == ("r(58) = .31", None)
    source, answer = tmp_path / "results.txt", tmp_path / "found.csv"
    source.write_text(text)
    assert main(["batch", "--type", "reported", "--find", str(source), "-o", str(answer)]) == 0
    assert str(row["log_bayes_factor"]) in answer.read_text()
    assert send(text, kind="reported", content_type="text/plain").status_code == 415
    assert send(text, "find=true", content_type="text/plain").status_code == 422
