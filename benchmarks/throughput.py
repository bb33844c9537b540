"""Single requests a second, beside plumber with BayesFactor and a bare Flask echo.

Needs wrk, r-cran-plumber and r-cran-bayesfactor. Run: python -m benchmarks.throughput
"""

from statistics import median

from benchmarks.harness import BIN, PEERS, Server, free_port, running, service, wrk
from schemas.data.registry import SINGLE_STUDIES

SECONDS = 4
CONNECTIONS = (1, 16, 64)
DEFAULT = {"data": {"type": "t_test", "t": 2.3, "n1": 48, "n2": 51}}
STUDENT = {"type": "student_t", "location": 0.35, "scale": 0.102, "df": 3}
INFORMED = DEFAULT | {"test": {"alternative": "greater", "prior": STUDENT}}


def rates(server: Server, body: object) -> list[float]:
    wrk(server, "/v1/evidence", body, 1, 1)
    loads = [wrk(server, "/v1/evidence", body, SECONDS, connections) for connections in CONNECTIONS]
    assert not any(load.failed for load in loads), loads
    return [load.per_second for load in loads]


def other_tests(server: Server) -> dict[str, float]:
    """Each single study's first example, two-sided and one-sided, as a share of the default t test's rate."""
    shares = {}
    for kind in SINGLE_STUDIES.variants:
        example = next(iter(kind.examples.values()))
        # Poisson counts and estimates have no default prior, and keep their example's.
        test = example.get("test", {})
        for alternative in ("two-sided", "greater"):
            body = {"data": example["data"], "test": test | {"alternative": alternative}}
            # They take turns, since a machine's speed drifts.
            turns = [[wrk(server, "/v1/evidence", each, 1, 16) for each in (body, DEFAULT)] for _ in range(5)]
            assert not any(load.failed for load, _ in turns), body
            shares[f"{kind.tag}, {alternative}"] = median(load.per_second / unit.per_second for load, unit in turns)
    return shares


def main() -> None:
    with service() as ours:
        default, informed = rates(ours, DEFAULT), rates(ours, INFORMED)
        shares = other_tests(ours)
    port = free_port()
    with running(["Rscript", PEERS / "plumber.R", port], port) as peer:
        plumber = rates(peer, DEFAULT)
    port = free_port()
    command = [BIN / "gunicorn", "-b", f"127.0.0.1:{port}", "--threads", 16, "--no-control-socket"]
    with running([*command, "--chdir", PEERS, "echo:app"], port) as peer:
        echo = rates(peer, DEFAULT)

    for index, connections in enumerate(CONNECTIONS):
        ours_now = default[index]
        print(f"{connections} connection(s): {ours_now:,.0f} default t tests a second")
        print(f"  plumber   {plumber[index]:7,.0f}  we are {ours_now / plumber[index]:.1f} times as fast")
        print(f"  informed  {informed[index]:7,.0f}  {ours_now / informed[index]:.2f} times slower than the default")
        print(f"  echo      {echo[index]:7,.0f}  we reach {ours_now / echo[index]:.2f} of it")
    print("With 16 connections, as a share of the default t test's rate:")
    for name, share in shares.items():
        print(f"  {name:30} {share:.2f}")


if __name__ == "__main__":
    main()
