"""What the benchmarks share: servers on loopback, timing, and load from wrk."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

PEERS = Path(__file__).parent / "peers"
BIN = Path(sys.executable).parent


class Server(NamedTuple):
    port: int
    process: subprocess.Popen[bytes]
    host: str = "127.0.0.1"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self.host, self.port, timeout=120)

    def worker_ids(self) -> list[int]:
        pid = self.process.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def child_ids(self) -> list[int]:
        """The workers' own children."""
        lists = [each for pid in self.worker_ids() for each in Path(f"/proc/{pid}/task").glob("*/children")]
        return [int(child) for each in lists for child in each.read_text().split()]

    def kill(self) -> None:
        """End it with no warning, as a crash would."""
        for pid in [self.process.pid, *self.worker_ids()]:
            os.kill(pid, signal.SIGKILL)
        self.process.wait()

    def worker_megabytes(self, measure: str = "VmRSS") -> float:
        """The resident memory of the largest worker or child, or with `VmHWM` its peak."""
        return max(megabytes(pid, measure) for pid in self.worker_ids() + self.child_ids())


def megabytes(pid: int, measure: str = "VmRSS") -> float:
    return int(re.findall(rf"{measure}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def has_ended(pid: int) -> bool:
    try:
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def eventually(condition: Callable[[], Any]) -> Any:
    """The first true value of `condition`, which is polled for up to 15 s."""
    deadline = time.monotonic() + 15
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    command: Sequence[Any],
    port: int,
    environment: Mapping[str, str] | None = None,
    log: IO[bytes] | int = subprocess.DEVNULL,
    host: str = "127.0.0.1",
) -> Iterator[Server]:
    """Start a server, wait until it answers, and stop it afterwards."""
    process = subprocess.Popen(
        [str(part) for part in command],
        env={**os.environ, **(environment or {})},
        stdout=log,
        stderr=log,
    )
    server = Server(port, process, host)
    try:
        for _ in range(600):
            try:
                connection = server.connect()
                connection.request("GET", "/health")
                connection.getresponse().read()
                connection.close()
                break
            except OSError:
                if process.poll() is not None:
                    raise RuntimeError(f"{command[0]} ended with status {process.returncode}") from None
                time.sleep(0.05)
        yield server
    finally:
        process.terminate()
        process.wait(150)


@contextmanager
def service(
    workers: int = 1,
    environment: Mapping[str, str] | None = None,
    log: IO[bytes] | int = subprocess.DEVNULL,
    host: str = "127.0.0.1",
    port: int | None = None,
    address_space: int | None = None,
) -> Iterator[Server]:
    """`address_space` caps each of its processes, in bytes, as `ulimit -v` does."""
    port = port or free_port()
    capped = ["prlimit", f"--as={address_space}"] if address_space else []
    command = [*capped, BIN / "bayes-evidence", "serve", "--host", host, "--port", port, "--workers", workers]
    with running(command, port, environment, log, host) as server:
        yield server


def post(connection: http.client.HTTPConnection, path: str, body: Any, media_type: str = "application/json") -> bytes:
    connection.request(
        "POST", path, body if isinstance(body, bytes) else json.dumps(body), {"Content-Type": media_type}
    )
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {answer[:300]!r}")
    return answer


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def run_r(script: str, *arguments: object) -> Any:
    """Run a script from peers/, and parse the JSON on its last line."""
    command = ["Rscript", str(PEERS / script), *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1])


class Load(NamedTuple):
    requests: int
    failed: int
    per_second: float
    p99_milliseconds: float


_WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = [==[%s]==]
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, e.connect + e.read + e.write + e.status + e.timeout, summary.duration, latency:percentile(99))
end
"""


def wrk(server: Server, path: str, body: Any, seconds: int, connections: int) -> Load:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(_WRK_SCRIPT % json.dumps(body))
        script.flush()
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script.name]
        output = subprocess.run(
            [*command, f"http://{server.host}:{server.port}{path}"], check=True, capture_output=True
        )
    requests, failed, microseconds, p99 = map(float, output.stdout.splitlines()[-1].split())
    return Load(int(requests), int(failed), requests / microseconds * 1e6, p99 / 1000)
