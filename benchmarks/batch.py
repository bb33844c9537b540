"""Tables from CSV to CSV, beside loops in pingouin and BayesFactor.

Needs pingouin (the `benchmarks` extra) and r-cran-bayesfactor. Run: python -m benchmarks.batch
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from pingouin import bayesfactor_ttest

from benchmarks.harness import BIN, median_seconds, post, run_r, service

ROWS = 100_000
R_ROWS = 2_000
# The peak of a command's largest process. A child forked from this one would start with our own peak.
PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); print(r.getrusage(-1).ru_maxrss)"


def studies(count: int) -> list[tuple[float, int, int]]:
    rng = np.random.default_rng(1)
    return list(
        zip(rng.normal(1, 2, count).round(4).tolist(), *rng.integers(10, 200, (2, count)).tolist(), strict=True)
    )


def as_csv(rows: list[tuple[float, int, int]]) -> bytes:
    return ("study,t,n1,n2\n" + "".join(f"s{at},{t},{n1},{n2}\n" for at, (t, n1, n2) in enumerate(rows))).encode()


def over_http(body: bytes, query: str, repeats: int, media_type: str = "text/csv") -> tuple[float, float]:
    with service() as server:
        connection = server.connect()
        seconds = median_seconds(lambda: post(connection, f"/v1/batch{query}", body, media_type), repeats)
        connection.close()
        return seconds, server.worker_megabytes("VmHWM")


def main() -> None:
    million = studies(10 * ROWS)
    rows = million[:ROWS]
    default, _ = over_http(as_csv(rows), "?type=t_test", 5)
    pingouin = median_seconds(lambda: [bayesfactor_ttest(*row) for row in rows], 1)
    print(f"default: {default:.2f} s; pingouin {pingouin:.1f} s; {pingouin / default:.1f} times as fast")

    one_sided, _ = over_http(as_csv(rows), "?type=t_test&alternative=greater", 3)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "in.csv"
        table.write_bytes(as_csv(rows[:R_ROWS]))
        in_r = run_r("t_loop.R", table) * ROWS / R_ROWS
        print(f"one-sided: {one_sided:.2f} s; BayesFactor {in_r:.0f} s; {in_r / one_sided:.0f} times as fast")

        seconds, megabytes = over_http(as_csv(million), "?type=t_test", 3)
        print(f"a million rows: {seconds:.2f} s, {seconds / default:.1f} times as long; {megabytes:.0f} MB")
        objects = ",".join(f'{{"study":"s{at}","t":{t},"n1":{n1},"n2":{n2}}}' for at, (t, n1, n2) in enumerate(million))
        seconds, megabytes = over_http(f'{{"type":"t_test","rows":[{objects}]}}'.encode(), "", 1, "application/json")
        print(f"a million JSON rows: {seconds:.2f} s; {megabytes:.0f} MB")

        table.write_bytes(as_csv(million))
        command = [BIN / "bayes-evidence", "batch", table, "--type", "t_test", "-o", Path(folder) / "out.csv"]
        start = time.perf_counter()
        peak = int(subprocess.run([BIN / "python", "-c", PEAK, *command], check=True, capture_output=True).stdout)
        print(f"a million rows by command: {time.perf_counter() - start:.2f} s; {peak / 1024:.0f} MB a process")


if __name__ == "__main__":
    main()
